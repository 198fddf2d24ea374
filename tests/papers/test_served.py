import numpy as np
import pytest

from wifix import SRKDAWKNN
from wifix_broker_worker.store import Store
from wifix_models.papers import METHODS


@pytest.mark.parametrize("method", METHODS)
def test_the_worker_serves_each_method_saved_from_python(
    wifix, broker, redis_server, survey, walk, walk_path, tmp_path, method
):
    model = SRKDAWKNN(method, ridge=3.0).fit(survey)
    model.save(tmp_path / "paper.wifix")
    worker = wifix.start("worker", "paper.wifix").says("ready")
    wifix("replay", walk_path, "--speed", 0)
    with Store(redis_server.url) as store:
        worker.until(lambda: sum(map(len, store.history())) == len(walk))
        served = sorted((p.t, p.device, p.x, p.y) for device in store.history() for p in device)
    np.testing.assert_allclose([row[2:] for row in served], model.predict(walk)[:, :2], atol=0.1)
