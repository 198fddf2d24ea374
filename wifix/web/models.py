"""The model in use, a candidate trained from the page's survey, and the switch from one to the other."""

import threading
from pathlib import Path
from subprocess import DEVNULL, PIPE

from wifix.stack.process import Child, python
from wifix.web.files import Cached
from wifix_models import model_file
from wifix_models.model import Model
from wifix_scans.atomic import write_atomically
from wifix_scans.errors import WifixError


class Models:
    def __init__(self, path: Path, folder: Path) -> None:
        self.problem: str | None = None  # why the last training failed
        self._folder = folder
        self._current = Cached(path, model_file.load)
        self._candidate = Cached(folder / "candidate.wifix", model_file.load)
        self._trainer: Child | None = None
        self._lock = threading.Lock()

    @property
    def training(self) -> bool:
        return self._trainer is not None

    def current(self) -> Model | None:
        return self._current.get()

    def candidate(self) -> Model | None:
        return None if self.training else self._candidate.get()

    def train(self, survey: Path) -> None:
        """Start `wifix train`. In a process of its own it cannot stall the map."""
        with self._lock:
            if self.training:
                raise WifixError("a model is being trained already")
            self._candidate.path.unlink(missing_ok=True)
            command = python("wifix", "train", str(survey), "-o", str(self._candidate.path))
            self.problem, self._trainer = None, Child(command, stdout=DEVNULL, stderr=PIPE, text=True)
            threading.Thread(target=self._await, args=(self._trainer,), daemon=True).start()

    def switch(self, candidate_id: str) -> None:
        """Put the candidate where the workers look. The model that was there is kept in the folder."""
        with self._lock:
            candidate = self.candidate()
            if candidate is None or candidate.id != candidate_id:
                raise WifixError("that model is not the candidate; train again")
            if old := self.current():
                write_atomically(self._folder / f"replaced-{old.id}.wifix", self._current.path.read_bytes())
            write_atomically(self._current.path, self._candidate.path.read_bytes())
            self._candidate.path.unlink()

    def close(self) -> None:
        if trainer := self._trainer:
            trainer.terminate()

    def _await(self, trainer: Child) -> None:
        assert trainer.stderr
        with trainer.stderr:
            last_words = trainer.stderr.read().strip().rpartition("\n")[2].removeprefix("wifix: ")
        trainer.wait()
        if status := trainer.stop():
            self.problem = last_words or f"training ended with status {status}"
        self._trainer = None
