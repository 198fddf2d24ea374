"""Wall time of the commands, from start to exit, on a small recording and a large one."""

import argparse
import subprocess
import sys
import time

import msgspec

from rig import Rig, add_site_options, crowd, sites


def timed(label, *arguments):
    start = time.perf_counter()
    command = [sys.executable, "-m", "wifix", *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    print(f"  {label:28} {time.perf_counter() - start:6.2f} s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_site_options(parser, "dsi1", "mall", "uji1")
    parser.add_argument("--scans", type=int, default=20_000, help="in the large recording")
    arguments = parser.parse_args()
    timed("--help", "--help")
    for name, survey, model, test in sites(arguments):
        print(name)
        with Rig() as rig:
            timed("train", "train", survey, "-o", rig.folder / "trained.wifix")
            start = time.perf_counter()
            rig.worker(model)
            print(f"  {'worker, until ready':28} {time.perf_counter() - start:6.2f} s")
            for count in (100, arguments.scans):
                recording = rig.folder / "recording.jsonl"
                recording.write_bytes(msgspec.json.Encoder().encode_lines(crowd(test, count // 100, 100)))
                timed(f"convert, {count:,} scans", "convert", recording)
                timed(f"locate, {count:,} scans", "locate", model, recording)
                timed(f"replay, {count:,} scans", "replay", recording, "--speed", 0, "--mqtt", rig.broker.url)
            timed("latest", "latest", "--redis", rig.redis.url)


if __name__ == "__main__":
    main()
