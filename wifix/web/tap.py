"""Listens in on the raw scans: who sends, a sample for the survey's health, and the surveyor's own."""

import sys
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Collection
from typing import Any
from urllib.parse import unquote

from paho.mqtt.client import Client, MQTTMessage

from wifix.web.health import Sample
from wifix_scans import mqtt, wire
from wifix_scans.errors import BadScanError, WifixError
from wifix_scans.records import MAX_NAME, Scan

MAX_SENDERS = 10_000
SENDER_SILENCE_S = 300.0
SAMPLES = 5000
SAMPLED_READINGS = 1_000_000
SAMPLE_GAP_S = 0.02  # a busy site's other scans are not even decoded


class Tap:
    def __init__(self, url: str, topics: wire.Topics) -> None:
        self.surveyors: Collection[str] = ()
        self.problem: str | None = None  # why the surveyor's last scan could not be saved
        self._record: Callable[[Scan], object] = lambda scan: None
        self._senders = OrderedDict[str, float]()
        self._samples = deque[Sample]()
        self._readings = 0
        self._next_sample = 0.0
        self._lock = threading.Lock()
        self._client = mqtt.client(url)
        self._client.on_connect = lambda client, *_: client.subscribe(topics.of("scans"))
        self._client.on_message = self._hear
        self._client.loop_start()

    def follow(self, devices: Collection[str], record: Callable[[Scan], object]) -> None:
        """Hand each scan of these devices to `record`."""
        self._record, self.surveyors = record, devices

    def senders(self) -> dict[str, float]:
        """Seconds since each recent sender's last scan."""
        with self._lock:
            now = time.monotonic()
            silences = {name: round(now - then, 1) for name, then in self._senders.items()}
        return {name: quiet for name, quiet in sorted(silences.items()) if quiet < SENDER_SILENCE_S}

    def samples(self) -> list[Sample]:
        with self._lock:
            return list(self._samples)

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def _keep(self, sample: Sample) -> None:
        with self._lock:
            self._samples.append(sample)
            self._readings += len(sample.rssi)
            while len(self._samples) > SAMPLES or self._readings > SAMPLED_READINGS:
                self._readings -= len(self._samples.popleft().rssi)

    def _hear(self, client: Client, userdata: Any, message: MQTTMessage) -> None:
        now, device = time.monotonic(), unquote(message.topic.rpartition("/")[2])
        if message.retain or not 0 < len(device) <= MAX_NAME:
            return
        with self._lock:
            self._senders[device] = now
            self._senders.move_to_end(device)
            if len(self._senders) > MAX_SENDERS:
                self._senders.popitem(last=False)
        surveying, sampled = device in self.surveyors, now >= self._next_sample
        if not (surveying or sampled):
            return
        try:
            scan = wire.decode(message.topic, bytes(message.payload))
        except BadScanError:
            return  # the worker counts and logs these
        if sampled:
            # Unused turns are saved up for a few seconds, because scans come in bursts.
            self._next_sample = max(self._next_sample, now - 5) + SAMPLE_GAP_S
            self._keep(Sample(list(map(sys.intern, scan.bssid)), scan.rssi))
        if surveying:
            try:
                self._record(scan)
                self.problem = None
            except (OSError, WifixError) as error:
                self.problem = f"a scan could not be saved: {error}"
