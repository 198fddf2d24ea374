"""Install wifix from a wheel and from git, each in a new environment, and time the demo's first position."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def time_demo(folder: Path, servers: str) -> str:
    command = [folder / "venv/bin/wifix", "demo", "--headless", "--seconds", "10"]
    env = os.environ | {"WIFIX_SERVERS": servers}
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE) as demo:
        assert demo.stdout
        times = [time.perf_counter() - start for line in demo.stdout if json.loads(line)["status"]]
    return f"exit {demo.returncode}, {len(times)} positions, the first after {min(times, default=0):.1f} s"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        subprocess.run(
            [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", name, ROOT], check=True
        )
        for label, source in {"wheel": next(Path(name).glob("*.whl")), "git": f"git+{ROOT.as_uri()}"}.items():
            folder = Path(name, label)
            subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
            subprocess.run([folder / "venv/bin/pip", "install", "-q", source], check=True)
            for servers in ("auto", "builtin"):
                print(f"{label:6} {servers:8} {time_demo(folder, servers)}", flush=True)


if __name__ == "__main__":
    main()
