"""Time and memory of `wifix train` and `wifix locate`, on each site and on larger ones made from it.

    python benchmarks/training.py --data DIR [--times 10] SITE...

"Repeated" has each scan that many times, with noise. "Tiled" has that many copies of the building side by
side, each with access points of its own.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from sites import real_sites


def repeated(scans, copy):
    rng = np.random.default_rng(copy)
    for scan in scans:
        noisy = np.minimum(np.rint(scan.rssi + rng.normal(0, 2, len(scan.rssi))), -1)
        yield replace(scan, device=f"{scan.device}-{copy}", rssi=noisy.astype(int).tolist())


def tiled(scans, copy):
    for scan in scans:
        names = [f"{ap}-{copy}" for ap in scan.bssid]
        yield replace(scan, device=f"{scan.device}-{copy}", x=scan.x + 500 * copy, bssid=names)


def measure(*arguments):
    """The seconds and the gigabytes that a command takes."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-m", "wifix", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"wifix {arguments[0]} failed")
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    return f"{time.perf_counter() - start:.1f} s, {gigabytes:.1f} GB"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--times", type=int, default=1)
    parser.add_argument("sites", nargs="+")
    arguments, encode = parser.parse_args(), msgspec.json.Encoder().encode_lines
    sizes = [("as it is", lambda scans, _: scans, 1)]
    if arguments.times > 1:
        sizes += [
            (f"{grow.__name__} ×{arguments.times}", grow, arguments.times) for grow in (repeated, tiled)
        ]
    for site in real_sites(arguments.data, arguments.sites):
        for name, grow, times in sizes:
            with tempfile.TemporaryDirectory() as folder:
                survey, model = Path(folder, "survey.jsonl"), Path(folder, "site.wifix")
                with survey.open("wb") as file:
                    file.writelines(encode(list(grow(site.survey, copy))) for copy in range(times))
                print(
                    f"{site.name}, {name}: {len(site.survey) * times:,} scans;",
                    f"train {measure('train', survey, '-o', model)};",
                    f"model {model.stat().st_size / 1e6:.0f} MB;",
                    f"locate all of them {measure('locate', model, survey)}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
