"""CPU and memory of one `wifix collect` that serves many simulated phones over TCP, through Mosquitto."""

import argparse
import os
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

from wifix.simulation import Terminal
from wifix.simulation.phone import SimulatedPhone
from wifix.stack.process import Child, free_port, python
from wifix.stack.servers import Mosquitto
from wifix_scans import mqtt, wire
from wifix_scans.records import Scan

SCAN_SECONDS = {"4.4": 10.0, "14": 3.0}


def measure(android: str, count: int, seconds: float, folder: Path) -> str:
    terminal, made, received = Terminal(), list[Scan](), list[Scan]()

    def hear(t: float) -> Scan:
        made.append(scan := terminal.scan("any", 20, 42, t))
        return scan

    with ExitStack() as stack:
        broker = stack.enter_context(Mosquitto(folder / "mosquitto"))
        listener = mqtt.connect(broker.url)
        listener.on_message = lambda _, __, m: received.append(wire.decode(m.topic, bytes(m.payload)))
        listener.subscribe(wire.Topics().of("scans"), qos=1)
        listener.loop_start()
        stack.callback(listener.disconnect)
        phones = [
            stack.enter_context(SimulatedPhone(hear, android, SCAN_SECONDS[android])) for _ in range(count)
        ]
        private = {
            "HOME": str(folder),
            "WIFIX_HOME": str(folder),
            "ANDROID_ADB_SERVER_PORT": str(free_port()),
        }
        command = python(
            "wifix", "collect", f"--mqtt={broker.url}", *(f"--phone={p.address}" for p in phones)
        )
        collector = Child(command, env=os.environ | private, stderr=subprocess.DEVNULL)
        stack.callback(collector.stop)
        while len({scan.device for scan in received[:]}) < count:
            if collector.poll() is not None:
                raise SystemExit("the collector stopped")
            time.sleep(0.2)

        process = psutil.Process(collector.pid)
        process.cpu_percent()
        time.sleep(seconds)
        cpu, memory = process.cpu_percent(), process.memory_info().rss / 1e6
        for phone in phones:
            phone.android.wifi_on = False
        time.sleep(3)
    return f"| {count} × Android {android} | {len(made)} | {len(received)} | {cpu:.1f}% | {memory:.0f} MB |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phones", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=20)
    arguments = parser.parse_args()
    print("| Phones | Scans made | Received | CPU, of one core | Memory |\n|---|---|---|---|---|")
    for android in SCAN_SECONDS:
        with tempfile.TemporaryDirectory() as folder:
            print(measure(android, arguments.phones, arguments.seconds, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
