"""The real sites, as the accuracy benchmarks use them.

DIR has a folder for each site, with survey.jsonl.gz, test.jsonl.gz, perhaps aps.csv, and a site.json that
gives its "kind", its "floor_height", and the peers' mean errors as "usual" and "best".
"""

import json
from typing import NamedTuple

import numpy as np

from wifix_models.engine import Engine
from wifix_models.metrics import Errors, coordinates
from wifix_models.training import train
from wifix_scans.lists import read_aps
from wifix_scans.reader import read


class Site(NamedTuple):
    name: str
    facts: dict
    survey: list
    test: list
    aps: dict

    def train(self, settings=None, survey=None):
        return train(survey or self.survey, settings, self.aps)

    def errors(self, model, scans=None):
        scans = scans or self.test
        positions = [position for batch in Engine(model).locate(scans) for position in batch]
        return Errors.of(scans, positions, self.facts["floor_height"])

    def mean(self, errors):
        """The mean 3D error on the test scans. An unknown counts as the survey's centre, as a guess would."""
        away = coordinates(self.test) - coordinates(self.survey).mean(axis=0)
        guessed = np.linalg.norm(away * (1, 1, self.facts["floor_height"]), axis=1)
        return float(np.where(np.isnan(errors.metres), guessed, errors.metres).mean())


def read_site(folder):
    """The survey, the test scans, and the known places of access points."""
    aps = read_aps(folder / "aps.csv") if (folder / "aps.csv").exists() else {}
    return read(folder / "survey.jsonl.gz"), read(folder / "test.jsonl.gz"), aps


def real_sites(folder, names=()):
    for site in [folder / name for name in names] or sorted(p.parent for p in folder.glob("*/site.json")):
        yield Site(site.name, json.loads((site / "site.json").read_text()), *read_site(site))
