"""The files that need Docker or systemd to run, checked against the command line and against each other."""

import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import typer
import yaml

from wifix.cli import app

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
UNITS = sorted((DEPLOY / "systemd").glob("*.service"))
COMMANDS = [service["command"] for service in SERVICES.values() if service["image"] == "wifix"] + [
    shlex.split(line.replace("%i", "9100"))
    for unit in UNITS
    for line in re.findall("ExecStart=/opt/wifix/bin/wifix (.*)", unit.read_text())
]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_wifix_understands_the_command(command):
    name, *arguments = command
    context = typer.main.get_command(app).commands[name].make_context(name, arguments)
    assert not context.args


def test_compose_mounts_only_what_is_shipped_or_made_by_logins(tmp_path):
    copy = shutil.copytree(DEPLOY, tmp_path / "deploy", ignore=shutil.ignore_patterns("secrets"))
    subprocess.run(
        [sys.executable, "logins.py", "secrets", "--host", "192.0.2.1", "--compose"], cwd=copy, check=True
    )
    for service in SERVICES.values():
        for source in [volume.split(":")[0] for volume in service["volumes"] if volume.startswith("./")]:
            assert (copy / source).exists()
        if "env_file" in service:
            hosts = re.findall(r"@(\w+):(\d+)", (copy / service["env_file"]).read_text())
            assert [SERVICES[host]["ports"][0].endswith(f":{port}") for host, port in hosts] == [True, True]


def test_only_the_broker_is_open_to_other_hosts():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert [port for port in ports if not port.startswith("127.0.0.1:")] == ["8883:8883"]


def test_the_image_is_given_all_that_the_wheel_needs_and_no_secrets():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    folders = {
        package.split("/")[0] for package in project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    }
    given = set(re.findall("^!(.*)", (DEPLOY / "Dockerfile.dockerignore").read_text(), re.MULTILINE))
    assert given == folders | {"pyproject.toml", "constraints.txt", "README.md", "LICENSE"}


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_units(tmp_path):
    for unit in UNITS:
        # The programs need not be installed where the units expect them.
        (tmp_path / unit.name).write_text(re.sub(r"(?m)^(Exec\w+=)\S+", r"\1/bin/true", unit.read_text()))
    names = [str(tmp_path / unit.name.replace("@", "@9100")) for unit in UNITS]
    result = subprocess.run(["systemd-analyze", "verify", *names], capture_output=True, text=True)
    assert (result.returncode, re.findall(".*wifix-.*", result.stderr)) == (0, [])
