"""What the stream benchmarks share: a site and its model, private servers, workers, a crowd of devices."""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

import msgspec
import psutil
from msgspec.structs import replace

from wifix.simulation import Terminal
from wifix.stack.process import Child
from wifix.stack.servers import Mosquitto, Redis
from wifix_broker_worker.link import Link
from wifix_broker_worker.store import Store
from wifix_collector.publisher import Publisher
from wifix_models import model_file, training
from wifix_scans.reader import read
from wifix_scans.wire import Topics

ONE_THREAD = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def add_site_options(parser, *default_sites):
    parser.add_argument(
        "--data", type=Path, help="real sites, a folder each; default: the simulated terminal"
    )
    parser.add_argument("--models", type=Path, help="keep the trained models here, and use them again")
    parser.add_argument("sites", nargs="*", default=default_sites)


def sites(arguments):
    """Name, survey file, model file and test scans of each site."""
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.sites if arguments.data else ["simulated"]:
            if arguments.data:
                survey, test = (
                    arguments.data / name / "survey.jsonl.gz",
                    read(arguments.data / name / "test.jsonl.gz"),
                )
            else:
                survey, test = Path(scratch, "survey.jsonl"), Terminal().walk(count=50, seconds=40)
                survey.write_bytes(msgspec.json.Encoder().encode_lines(Terminal().survey()))
            model = Path(arguments.models or scratch, f"{name}.wifix")
            if not model.exists():
                model.parent.mkdir(parents=True, exist_ok=True)
                model_file.save(training.train(read(survey)), model)
            yield name, survey, model, test


def crowd(test, devices, each):
    """Scans of devices that take turns, 2 s apart, each following the test scans from a place of its own."""
    walks = defaultdict(list)
    for scan in test:
        walks[scan.device].append(scan)
    path = [scan for walk in walks.values() for scan in walk]
    for step in range(each):
        for number in range(devices):
            scan = path[(number * each + step) % len(path)]
            yield replace(scan, device=f"phone-{number}", t=1.7e9 + 2 * step, run="benchmark", ssid=None)


class Rig(ExitStack):
    """Mosquitto and Redis as `wifix up` configures them."""

    def __enter__(self):
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.broker = self.enter_context(Mosquitto(self.folder / "mosquitto"))
        self.redis = self.enter_context(Redis(self.folder / "redis"))
        self.store = self.enter_context(Store(self.redis.url))
        self.publisher = self.enter_context(Publisher(self.broker.url, Topics()))
        return self

    def start(self, *arguments):
        """A Python program that takes --mqtt and --redis, once it has said that it is ready."""
        log = Path(tempfile.mkdtemp(dir=self.folder), "log")
        command = [sys.executable, *map(str, arguments), "--mqtt", self.broker.url, "--redis", self.redis.url]
        with log.open("wb") as file:
            child = Child(command, env=ONE_THREAD, stdout=subprocess.DEVNULL, stderr=file)
        self.callback(child.stop)
        while "ready" not in log.read_text():
            if child.poll() is not None:
                sys.exit(log.read_text())
            time.sleep(0.05)
        return psutil.Process(child.pid)

    def worker(self, model, *options):
        return self.start("-m", "wifix", "worker", model, *options)

    def listen(self):
        """A subscriber to the positions on MQTT that costs next to nothing."""
        link = self.enter_context(closing(Link(self.broker.url, "benchmark", True, persistent=False)))
        link.subscribe(Topics().of("positions"))
        return link

    def send(self, scans):
        for scan in scans:
            self.publisher.publish(scan)
        self.publisher.flush()


def receive(link, count):
    messages = []
    while len(messages) < count:
        time.sleep(0.01)
        while more := link.receive():
            messages += more
        link.keep_alive()
    return messages


def cpu_seconds(*processes):
    return [sum(process.cpu_times()[:2]) for process in processes]
