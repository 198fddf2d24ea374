import resource
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.phones import numbered
from wifix_collector.survey import Survey
from wifix_collector.visits import Place
from wifix_scans.errors import WifixError
from wifix_scans.reader import read

HERE, THERE = Place(1, 2), Place(11, 2)


class Surveyor:
    """A survey on a clock that moves only when a scan is heard."""

    def __init__(self, path):
        self.path, self.now, self.count = path, 0.0, 0
        self.resume()

    def resume(self):
        self.survey = Survey(self.path, lambda: self.now)

    def hears(self, times=1, device="a", every=2, **fields):
        for _ in range(times):
            self.now, self.count = self.now + every, self.count + 1
            taken = self.survey.add(numbered(self.count, device=device, t=1000 + self.now, **fields))
        return taken

    def places(self):
        return [Place.of(scan) for scan in read(self.path)]


@pytest.fixture
def me(tmp_path):
    return Surveyor(tmp_path / "survey.jsonl")


def test_standing_saves_each_scan_at_once_up_to_the_target(me):
    assert not me.hears()
    me.survey.stand(HERE, 3)
    me.hears(age=[0.5, 1], ssid=["Gate", "Mine_optout_nomap"])
    (scan,) = read(me.path)
    assert (scan.device, scan.t, scan.age, scan.ssid, Place.of(scan)) == ("a", 1004, [0.5], ["Gate"], HERE)
    assert me.survey.progress().seconds_left == 4
    assert not me.hears(3)
    assert me.survey.progress().done
    me.survey.stand(THERE, 1)
    me.hears()
    assert me.places() == [HERE] * 3 + [THERE]
    assert len({scan.run for scan in read(me.path)}) == 2


def test_cached_scans_and_readings_from_the_way_here_do_not_count(me):
    me.survey.stand(HERE, 5)
    assert not me.hears(age=[3, 4])
    assert me.hears(age=[1, 2])
    assert not me.survey.add(numbered(me.count, device="a"))


def test_scans_held_up_on_the_way_are_left_out_but_a_wrong_clock_is_no_matter(me, monkeypatch):
    me.survey.stand(HERE, 99)
    ahead = 0
    monkeypatch.setattr(time, "time", lambda: 1000 + me.now + ahead)
    assert me.hears(2)
    ahead = 60
    assert not me.hears()
    assert me.hears(3, "a minute slow")


def test_a_point_waits_for_the_slower_phone_but_not_for_a_silent_one(me):
    me.hears(2, "slow", every=5)
    me.survey.stand(HERE, 2)
    me.hears(3, "fast")
    progress = me.survey.progress()
    assert (progress.counts, progress.seconds_left, progress.done) == ({"fast": 2, "slow": 0}, 10, False)
    me.hears(15, "fast")
    progress = me.survey.progress()
    assert (progress.silent, progress.done) == (["slow"], True)
    me.survey.stand(THERE, 2)
    me.now += 60
    assert me.survey.progress().stalled


def test_a_walk_is_interpolated_but_not_between_floors_or_past_its_end(me):
    me.survey.waypoint(HERE)
    me.hears(4)
    me.now += 2
    me.survey.waypoint(THERE)
    me.hears(3)
    me.survey.waypoint(Place(0, 0, 1))
    me.hears(2)
    assert me.survey.stop() == 2
    assert me.places() == [Place(x, 2) for x in (3, 5, 7, 9)]
    assert len({scan.run for scan in read(me.path)}) == 1


def test_a_wrong_waypoint_is_taken_back_without_losing_scans(me):
    me.survey.stand(HERE, 1)
    me.hears()
    for right in (None, THERE):
        me.survey.waypoint(HERE)
        me.hears()
        me.survey.waypoint(Place(99, 99))
        assert me.survey.undo() == 1
        if right:
            me.hears()
            me.survey.waypoint(right)
        else:
            assert me.survey.undo() == 0  # the walk's start, not the point before it
    assert me.places() == [HERE, Place(6, 2), THERE]


def test_undo_and_redo_work_across_restarts(me):
    for place in (HERE, THERE):
        me.survey.stand(place, 2)
        me.hears(2)
    whole = me.path.read_bytes()
    assert (me.survey.undo(), me.survey.places()) == (2, {HERE: 2})
    me.resume()
    assert [me.survey.undo(), me.survey.undo()] == [2, 0]
    me.resume()
    assert [me.survey.redo(), me.survey.redo(), me.survey.redo()] == [2, 2, 0]
    assert me.path.read_bytes() == whole
    assert all(path.stat().st_mode & 0o077 == 0 for path in me.path.parent.iterdir())


def test_a_point_is_replaced_only_once_new_scans_come(me):
    for place in (HERE, THERE):
        me.survey.stand(place, 2)
        me.hears(2)
    me.survey.stand(HERE, 1, again=True)
    assert me.places() == [HERE, HERE, THERE, THERE]
    me.hears()
    assert me.places() == [THERE, THERE, HERE]
    assert me.survey.redo() == 2


@settings(max_examples=40)
@given(share=st.floats(0, 1))
def test_a_survey_cut_off_anywhere_resumes_with_all_its_whole_scans(tmp_path_factory, share):
    me = Surveyor(tmp_path_factory.mktemp("cut") / "survey.jsonl")
    me.survey.stand(HERE, 3)
    me.hears(3)
    data = me.path.read_bytes()
    me.path.write_bytes(cut := data[: round(share * len(data))])
    me.resume()
    assert me.survey.missing(HERE, 4) == 4 - cut.count(b"}")
    me.survey.stand(HERE, 4)
    me.hears(5)
    assert me.places() == [HERE] * 4
    assert me.path.read_bytes().startswith(cut[: cut.rfind(b"}") + 1])


def test_a_full_disk_leaves_the_survey_whole(me):
    me.survey.stand(HERE, 2)
    me.hears()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (me.path.stat().st_size + 20, limits[1]))
    try:
        with pytest.raises(WifixError, match="cannot write"):
            me.hears()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    me.hears()
    assert me.places() == [HERE, HERE]


@pytest.mark.parametrize("content", [b"x,y\n1,2", b"notes", b'{"version": 1}', b"\x1f\x8b\x08\xff\n\0"])
def test_a_file_that_is_no_recording_is_refused_and_untouched(content, tmp_path):
    (path := tmp_path / "mine").write_bytes(content)
    with pytest.raises(WifixError, match="not a scan"):
        Survey(path)
    assert path.read_bytes() == content


@pytest.mark.parametrize("place", [Place(float("nan"), 0), Place(0, 1e9), Place(0, 0, 5000)])
def test_a_place_that_no_reader_would_take_is_refused(me, place):
    with pytest.raises(WifixError, match="metres"):
        me.survey.stand(place)
