from pathlib import Path

import pytest

from support.phones import AdbServer, ScriptedPhone
from wifix_collector.fleet import Fleet
from wifix_collector.options import PhoneOptions


@pytest.fixture
def make_phone(cleanup):
    return lambda android="11": cleanup.enter_context(ScriptedPhone(android))


@pytest.fixture
def adb(cleanup, monkeypatch):
    server = cleanup.enter_context(AdbServer(Path.home()))
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(server.port))
    return server


@pytest.fixture(params=["TCP", "adb server"])
def route(request):
    if request.param == "adb server":
        request.getfixturevalue("adb")
    return request.param


@pytest.fixture
def options(wifix_home):
    def make(*phones, **settings):
        addresses = [phone.address for phone in phones]
        return PhoneOptions(wifix_home, **{"phones": addresses, "interval": 0.03, "timeout": 60, **settings})

    return make


@pytest.fixture
def start_fleet(options, cleanup):
    """Gives a running fleet and the list that its scans go to."""

    def start(*phones, **settings):
        scans = []
        return cleanup.enter_context(Fleet(options(*phones, **settings), scans.append)), scans

    return start
