from contextlib import closing

import pytest

from support.phones import numbered
from support.waiting import wait_for
from wifix_collector.collector import Collector
from wifix_collector.spool import Spool
from wifix_scans.errors import WifixError
from wifix_scans.wire import Topics


def times(spool, device="a"):
    return [scan.t for _, scan in spool.oldest(device, 1000)]


def test_a_full_spool_keeps_the_newest_and_says_so_once(tmp_path, caplog):
    with closing(Spool(tmp_path, max_bytes=1000)) as spool:
        for t in range(100):
            spool.put(numbered(1, device="a", t=t))
        assert 5 < spool.size < 20
        assert times(spool) == list(range(100 - spool.size, 100))
    assert caplog.text.count("spool is full") == 1


def test_collectors_side_by_side_have_their_own_spools_and_leave_none_behind(tmp_path):
    with closing(Spool(tmp_path)) as first, closing(Spool(tmp_path)) as second:
        first.put(numbered(1, device="a", t=1))
        second.put(numbered(1, device="b", t=2))
        assert (first.devices(), second.devices()) == (["a"], ["b"])
    with closing(Spool(tmp_path)) as heir, closing(Spool(tmp_path)) as later:
        assert (times(heir), times(heir, "b"), later.size) == ([1], [2], 0)
        assert all(path.stat().st_mode & 0o077 == 0 for path in tmp_path.iterdir())


def test_a_damaged_spool_is_named(tmp_path):
    (tmp_path / "0.sqlite").write_bytes(b"damaged" * 100)
    with pytest.raises(WifixError, match=r"0\.sqlite.*Move it away"):
        Spool(tmp_path)


def test_scans_that_nobody_takes_wait_for_their_own_site_and_block_no_others(
    broker, listen, make_phone, options
):
    ignored, wanted = make_phone(), make_phone()
    both = options(ignored, wanted, names={ignored.serial: "ignored", wanted.serial: "wanted"})
    wire = listen(broker.url, "wifix/north/scans/wanted")
    with Collector(both, broker.url, Topics("north")) as collector:
        ignored.hears(numbered(1))
        wait_for(lambda: collector.spool.size)
        wanted.hears(numbered(2))
        wire.wait(1)
    wire = listen(broker.url, "wifix/#")
    with Collector(both, broker.url, Topics("south")) as collector:
        assert collector.spool.size == 0
    with Collector(both, broker.url, Topics("north")):
        assert wire.wait(1).messages[0].topic == "wifix/north/scans/ignored"
