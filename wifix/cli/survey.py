"""`wifix survey`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from wifix.cli.files import Columns, column_hints
from wifix.cli.phone_options import Interval, Names, Phones, phone_options
from wifix_scans.errors import WifixError

log = logging.getLogger(__name__)


def survey(
    file: Annotated[Path, typer.Argument(help="The survey, a .jsonl file. One that exists is continued.")],
    at: Annotated[
        list[str] | None, typer.Option(metavar="X,Y[,FLOOR]", help="A point, in metres; may be repeated.")
    ] = None,
    points: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of points: x, y, and perhaps floor and name.")
    ] = None,
    walk: Annotated[
        bool, typer.Option("--walk", help="Walk from point to point, and press Enter on passing each.")
    ] = False,
    scans: Annotated[
        int, typer.Option(min=1, metavar="N", help="Fresh scans for each point and phone.")
    ] = 10,
    floor: Annotated[int, typer.Option(metavar="N", help="The floor of points that give none.")] = 0,
    redo: Annotated[bool, typer.Option("--redo", help="Replace the scans that these points have.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take out the last point or walk, and stop.")] = False,
    restore: Annotated[
        bool, typer.Option("--restore", help="Put back what was last taken out or replaced, and stop.")
    ] = False,
    column: Columns = None,
    phone: Phones = None,
    name: Names = None,
    interval: Interval = 1,
) -> None:
    """Record scans with the places where they were made, standing or walking. Needs no broker.

    With neither `--at` nor `--points`, type each point as you reach it.
    """
    from wifix.cli.guide import Guide, Stop, parse_place
    from wifix.stack.process import until_stopped
    from wifix_collector.fleet import Fleet
    from wifix_collector.survey import Survey
    from wifix_collector.visits import Place, checked
    from wifix_scans.lists import read_points

    if redo and walk:
        raise WifixError("--redo replaces points, not walks. Take out the last walk with --undo")
    if (undo or restore) and (at or points or walk or redo or undo == restore):
        raise WifixError("--undo and --restore stand alone. To record a point again, use --at X,Y --redo")
    route = [Stop(parse_place(text, floor)) for text in at or ()]
    for point in read_points(points, column_hints(column)) if points else ():
        place = Place(point.x, point.y, floor if point.floor is None else point.floor)
        route.append(Stop(checked(place), point.name))
    recorded = Survey(file)
    if undo:
        log.info("Took out %d scans; --restore puts them back.", recorded.undo())
    elif restore:
        log.info("Put back %d scans.", recorded.redo())
    else:
        fleet = Fleet(phone_options(phone, name, interval), recorded.add)
        guide = Guide(recorded, fleet, route, floor)
        with until_stopped():
            if walk:
                guide.walk()
            else:
                guide.stand(scans, redo, at_once=len(route) == 1 and not points)
        if unplaced := recorded.stop():
            log.warning("%d scans came after the last waypoint, so they have no place.", unplaced)
    places = recorded.places()
    log.info(
        "%s has %d scans at %d place%s.", file, sum(places.values()), len(places), "s" * (len(places) != 1)
    )
