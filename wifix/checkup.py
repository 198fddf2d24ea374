"""The checks of `wifix doctor`, in the order that a scan travels."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from wifix.stack import home
from wifix_broker_worker.connection import StoreAwayError
from wifix_broker_worker.probe import probe
from wifix_broker_worker.store import Store
from wifix_collector.fleet import Fleet
from wifix_collector.options import PhoneOptions
from wifix_scans import mqtt
from wifix_scans.errors import WifixError
from wifix_scans.records import Scan

log = logging.getLogger(__name__)

PROBE_S = 10.0


class Finding(Struct):
    check: Literal["phone", "broker", "redis", "model", "path"]
    status: Literal["ok", "fault", "skipped"]
    message: str


class Checkup:
    def __init__(self, mqtt_url: str, redis_url: str, site: str, prefix: str) -> None:
        self._mqtt, self._redis, self._site, self._prefix = mqtt_url, redis_url, site, prefix
        self._scans: dict[str, Scan] = {}
        self._served: list[str | None] = []  # the id of each running worker's model, if it has one

    def run(self, phones: PhoneOptions | None, model: Path | None) -> Iterator[Finding]:
        if phones:
            yield from self._phones(phones)
        yield (broker := self._broker())
        yield (redis := self._store())
        yield from self._model(model)
        if broker.status == redis.status == "ok":
            yield self._path()
        else:
            yield Finding("path", "skipped", "A probe needs both the broker and Redis.")

    def _phones(self, options: PhoneOptions) -> Iterator[Finding]:
        with Fleet(options, lambda scan: self._scans.setdefault(scan.device, scan)) as fleet:
            if fleet.phones:
                log.info("Waiting for a fresh scan. If a phone asks to allow USB debugging, accept.")
            phones = fleet.settle()
        if fleet.problem:
            yield Finding("phone", "fault", str(fleet.problem))
        for phone in phones:
            who = f"{phone} ({phone.about})" if phone.about else str(phone)
            if phone.last:
                yield Finding("phone", "ok", f"{who} hears {len(phone.last.bssid)} access points.")
            else:
                yield Finding(
                    "phone", "fault", f"{who}: {phone.problem or 'It gave no scan in time; try again.'}"
                )

    def _broker(self) -> Finding:
        try:
            mqtt.connect(self._mqtt).disconnect()
        except WifixError as error:
            return Finding("broker", "fault", _advice(error, "--mqtt"))
        return Finding("broker", "ok", f"{mqtt.redact(self._mqtt)} accepts connections.")

    def _store(self) -> Finding:
        try:
            with Store(self._redis, self._site, self._prefix) as store:
                self._served = [worker.model for worker in store.workers()]
        except WifixError as error:
            return Finding("redis", "fault", _advice(error, "--redis"))
        return Finding(
            "redis", "ok", f"{mqtt.redact(self._redis)} answers; workers running: {len(self._served)}."
        )

    def _model(self, given: Path | None) -> Iterator[Finding]:
        path = given or home.paths()[0]
        if not given and not path.exists():
            advice = (
                "None given." if any(self._served) else "None yet. Run `wifix survey`, then `wifix train`."
            )
            yield Finding("model", "skipped", f"{advice} To check one: `wifix doctor MODEL`.")
            return
        from wifix_models import model_file  # slow to import

        try:
            model = model_file.load(path)
        except (WifixError, OSError) as error:
            yield Finding("model", "fault", f"{error}. `wifix train` makes a model from a survey.")
            return
        about = f"{len(model.aps)} access points and {len(model.points)} surveyed points"
        yield Finding("model", "ok", f"{path} has {about}.")
        if given and set(self._served) - {model.id, None}:
            yield Finding("model", "fault", f"A worker is serving another model. Start it with {path}.")
        for name, scan in self._scans.items():
            if set(model.aps).isdisjoint(scan.bssid):
                advice = "Is it this building's model? If the network has changed, survey again."
                yield Finding("model", "fault", f"It knows no access point that {name} hears. {advice}")

    def _path(self) -> Finding:
        scan = next(iter(self._scans.values()), Scan(bssid=[], rssi=[]))
        try:
            with Store(self._redis, self._site, self._prefix) as store:
                position = probe(
                    self._mqtt, store, scan.bssid, scan.rssi, PROBE_S if any(self._served) else 1
                )
        except WifixError as error:
            return Finding("path", "fault", str(error))
        if position is None and any(self._served):
            advice = "Check that it uses this broker, and that this login may publish scans."
            return Finding("path", "fault", f"A worker is running but did not answer the probe. {advice}")
        if position is None and self._served:
            return Finding("path", "fault", "The worker is waiting for a model. Survey and train one.")
        if position is None:
            advice = "Start `wifix up MODEL` or `wifix worker MODEL`, with the same --site."
            return Finding("path", "fault", f"No worker answered the probe. {advice}")
        way = "A probe went through the broker and a worker to Redis"
        if not scan.bssid:
            return Finding("path", "ok", f"{way}.")
        if position.status != "ok":
            advice = "Try from a place that was surveyed."
            return Finding(
                "path", "fault", f"{way}, but the phone cannot be placed: {position.reason}. {advice}"
            )
        place = f"({position.x:.1f}, {position.y:.1f}) on floor {position.floor}"
        return Finding("path", "ok", f"{way} and put {scan.device} at {place}. Next: `wifix collect`.")


def _advice(error: WifixError, option: str) -> str:
    text = str(error)[0].upper() + str(error)[1:].rstrip(".") + "."
    away = isinstance(error, mqtt.BrokerAwayError | StoreAwayError)
    return f"{text} Start `wifix up`, or name your own server with {option}." if away else text
