"""An MQTT subscriber that keeps what it hears."""

import json
import threading

from support.waiting import PATIENCE_S, wait_for
from wifix_scans import mqtt, wire


class Listener:
    """Subscribed at QoS 1 once constructed. With a `client_id`, the broker keeps its session."""

    def __init__(self, url, topic, client_id=""):
        self.messages = []
        subscribed = threading.Event()

        def prepare(client):
            client.on_connect = lambda *_: client.subscribe(topic, qos=1)
            client.on_subscribe = lambda *_: subscribed.set()
            client.on_message = lambda _client, _data, message: self.messages.append(message)

        self.client = mqtt.connect(
            url, client_id, prepare, clean_session=not client_id, reconnect_on_failure=True
        )
        self.client.loop_start()
        assert subscribed.wait(PATIENCE_S)

    @property
    def scans(self):
        return [wire.decode(message.topic, message.payload) for message in self.messages[:]]

    @property
    def json(self):
        return [json.loads(message.payload) for message in self.messages[:]]

    def wait(self, count):
        wait_for(lambda: len(self.messages) >= count, lambda: f"{count} messages; {len(self.messages)} came")
        return self

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()
