"""Signal levels in a table, and its marks for "not heard"."""

import re
from collections import Counter
from collections.abc import Sequence

from wifix_scans.cells import is_blank, number, tidy
from wifix_scans.table import Table

NO_SIGNAL = -127  # Android's "invalid"; this and all below it, such as -200 and -999, are marks
ZEROS = (0, -1)  # levels that no phone hears, though a few report them
FILLS = -95  # a mark that could also be a level is this or lower


def _value(text: str) -> float | None:
    text = tidy(text).lower()
    if is_blank(text) or text == "-inf":
        return None
    if text.endswith("%"):
        return number(text[:-1])
    return number(re.sub(r" ?dbm?$", "", text), "," if "," in text else ".")


def _counted(texts: Counter[str]) -> Counter[float | None]:
    """How often each value stands among the texts. Others are left for `Levels` to name, with their line."""
    counts: Counter[float | None] = Counter()
    for text, count in texts.items():
        try:
            counts[_value(text)] += count
        except ValueError:
            continue
    return counts


def _is_mark(value: float | None) -> bool:
    return value is None or value in (*ZEROS, 100, 127) or value <= NO_SIGNAL


def look_like_levels(texts: Sequence[str]) -> bool | None:
    """Whether a column's cells are mostly levels in dBm; None if they are all marks."""
    counts = _counted(Counter(texts))
    marks = sum(count for value, count in counts.items() if _is_mark(value))
    levels = sum(count for value, count in counts.items() if value and NO_SIGNAL < value <= -20)
    return None if marks == len(texts) else 2 * levels >= len(texts) - marks


class Levels(dict[str, float | None]):
    """Maps a cell's text to dBm, or to None for "not heard". Raises ValueError for any other text."""

    def __init__(self, table: Table, columns: Sequence[int], *, wide: bool) -> None:
        self.scale, self.fill = table.hints.levels, table.hints.unheard
        texts: Counter[str] = Counter()
        for i in columns:
            column = Counter(cells[i] for _, cells in table.sample)
            if column.keys() != {""}:  # an empty column says nothing about the others
                texts.update(column)
            if self.scale == "dbm" and table.headings[i].unit == "%":
                raise table.error(f"column {table.title(i)} is in percent; say --column levels=percent")
        counts = _counted(texts)
        if self.scale == "positive":
            counts = Counter({value and -value: count for value, count in counts.items()})
        # UJIIndoorLoc, which marks with 100, counts ZEROS as readings. Elsewhere they stand for none.
        zeros = sum(counts[value] for value in ZEROS)
        self.zeros_are_heard = counts[100] > zeros
        heard = {value: count for value, count in counts.items() if value and not _is_mark(value)}
        if self.scale == "dbm" and heard and -15 < min(heard) < 0:
            raise table.error("the levels are not in dBm: none is under -15. Were they normalised?")
        if self.fill is None and self.scale != "percent":
            marks = counts.total() - sum(heard.values()) - zeros
            marked = not wide or marks > 0 or zeros > counts.total() / 100  # a few zeros are glitches
            self.fill = _fill(table, heard, counts.total(), marked=marked)

    def __missing__(self, text: str) -> float | None:
        value = _value(text)
        if value is None or value == self.fill or value <= NO_SIGNAL:
            level = None
        elif self.scale != "dbm":
            if not 0 <= value <= (100 if self.scale == "percent" else -NO_SIGNAL):
                raise ValueError(f"does not fit --column levels={self.scale}")
            level = value / 2 - 100 if self.scale == "percent" else -value
            level = None if value == 0 or level == self.fill else level
        elif _is_mark(value) and "%" not in text:
            level = value if value in ZEROS and self.zeros_are_heard else None
        elif value > 0:
            raise ValueError(
                "is not a level in dBm. Say --column levels=percent, levels=positive if it lacks the sign, "
                f"unheard={value:g} if it means not heard, or skip=NAME if the column is no signal"
            )
        else:
            level = value
        if level is not None and level == int(level):
            level = int(level)
        if len(self) < 100_000:  # averaged levels are all different
            self[text] = level
        return level


def _fill(table: Table, heard: dict[float, int], cells: int, *, marked: bool) -> float | None:
    """The level, such as -100, that the table is filled with where nothing was heard.

    Real levels thin out smoothly towards the weak end, so a fill stands out as a spike. A table that is
    `marked` in another way needs no fill, and its -100 is a reading.
    """
    weak = sorted(value for value in heard if value <= FILLS)
    for value in (max(weak, key=heard.__getitem__), weak[0]) if weak else ():
        count = heard[value]
        reach = 2 if count >= 10 else 5  # few readings leave gaps by chance
        nearby = max((heard[other] for other in heard if 0 < abs(other - value) <= reach), default=0)
        spike = count > 3 * nearby
        likely = not marked and value <= -100 and value % 5 == 0
        if likely and (spike or value <= -110):
            return value
        everywhere = spike and count >= max(10, cells / 10) and (value <= -100 or not marked)
        if everywhere or (likely and count > max(2, 2 * nearby)):
            raise table.error(
                f'{value:g} is in {count:,} of {cells:,} cells and may be a reading or mean "not heard"; '
                f"say --column unheard={value:g} or --column unheard=none"
            )
    return None
