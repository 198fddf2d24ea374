"""The delay of one quiet device while another publishes as fast as it can."""

import argparse
import time
from threading import Event, Thread

import numpy as np
from msgspec.structs import replace

from rig import Rig, add_site_options, sites
from wifix_collector.publisher import Publisher
from wifix_scans.wire import Topics


def flood(url, scan, over, sent):
    with Publisher(url, Topics()) as publisher:
        while not over.is_set():
            sent.append(publisher.publish(replace(scan, device="flooder", t=1e9 + len(sent))))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_site_options(parser, "mall")
    parser.add_argument("--seconds", type=int, default=20)
    arguments = parser.parse_args()
    for name, _, model, test in sites(arguments):
        with Rig() as rig, rig.store.subscribe("quiet") as feed:
            worker, over, sent, delays = rig.worker(model), Event(), [], []
            flooder = Thread(target=flood, args=(rig.broker.url, test[0], over, sent))
            flooder.start()
            end = time.monotonic() + arguments.seconds
            while (start := time.monotonic()) < end:
                rig.send([replace(test[1], device="quiet", t=start)])
                feed.read(60)
                delays.append(time.monotonic() - start)
                time.sleep(0.1)
            over.set()
            flooder.join()
            print(
                f"{name}: under {len(sent) / arguments.seconds:,.0f} scans/s from one device, another waits "
                f"{np.median(delays):.2f} s (median), {max(delays):.2f} s at worst; "
                f"the worker has {worker.memory_info().rss / 1e6:.0f} MB"
            )


if __name__ == "__main__":
    main()
