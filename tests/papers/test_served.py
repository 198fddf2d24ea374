import numpy as np

from wifix import SRKDAWKNN
from wifix_broker_worker.store import Store


def test_the_worker_serves_the_papers_pipeline_saved_from_python(
    wifix, broker, redis_server, survey, walk, walk_path, tmp_path
):
    model = SRKDAWKNN("paper", ridge=3.0).fit(survey)
    model.save(tmp_path / "paper.wifix")
    worker = wifix.start("worker", "paper.wifix").says("ready")
    wifix("replay", walk_path, "--speed", 0)
    with Store(redis_server.url) as store:
        worker.until(lambda: sum(map(len, store.history())) == len(walk))
        served = sorted((p.t, p.device, p.x, p.y) for device in store.history() for p in device)
    np.testing.assert_allclose([row[2:] for row in served], model.predict(walk)[:, :2], atol=0.1)
