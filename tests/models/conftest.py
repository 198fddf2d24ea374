import numpy as np
import pytest

from wifix_models.engine import Engine
from wifix_models.metrics import Errors


@pytest.fixture(scope="session")
def locate():
    return lambda model, scans: [position for batch in Engine(model).locate(scans) for position in batch]


@pytest.fixture(scope="session")
def mean_error(locate):
    return lambda model, scans: float(np.mean(Errors.of(scans, locate(model, scans)).metres))


@pytest.fixture(scope="session")
def crowd(terminal):
    return terminal.walk(count=12, seconds=80)
