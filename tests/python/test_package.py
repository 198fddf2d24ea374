import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

import wifix

ROOT = Path(__file__).parents[2]


def python(code, **options):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_manuals_examples_run_from_the_wheel_beside_a_users_own_models(tmp_path, survey_path, walk_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "installed")
    (tmp_path / "models.py").write_text("MINE = True")
    shutil.copy(survey_path, tmp_path / "survey.jsonl")
    shutil.copy(walk_path, tmp_path / "test.jsonl")
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    check = "import models, wifix_models; assert models.MINE and 'installed' in wifix_models.__file__"

    printed = python("".join([*examples, check]), cwd=tmp_path, env={**os.environ, "PYTHONPATH": "installed"})

    assert len(examples[0].splitlines()) <= 10
    assert float(re.match(r"mean error: (\S+) m", printed)[1]) < 6
    assert "passenger-3" in printed and "srkda__bandwidth" in printed
    assert (tmp_path / "installed/wifix/evaluation/report.html").exists()


def test_only_the_estimators_import_scikit_learn():
    heavy = "; import sys; print(*sorted({'scipy', 'sklearn', 'matplotlib'} & set(sys.modules)))"
    assert python("import wifix.cli" + heavy).split() == []
    assert "sklearn" not in python("from wifix import load, read" + heavy)


def test_every_public_name_loads_and_no_other():
    assert [getattr(wifix, name).__name__ for name in wifix.__all__] == wifix.__all__
    with pytest.raises(AttributeError):
        _ = wifix.KNN
