"""The few MQTT packets that make up nearly all of a worker's traffic, a whole batch at a time.

paho spends three system calls and about 60 µs on each message in and out, which is more than the model takes,
and it holds a message of any size in memory. The layouts are those of MQTT 3.1.1 and 5, sections 2 and 3.3.
"""

from wifix_scans.wire import MAX_MESSAGE_BYTES

PUBLISH, SUBACK, UNSUBACK, PINGRESP = 3, 9, 11, 13
PING = b"\xc0\x00"
LONGEST_PACKET = MAX_MESSAGE_BYTES + 2**17  # leaves room for the longest topic


class Message:
    __slots__ = ("ack", "done", "payload", "topic")

    def __init__(self, topic: bytes, payload: bytes | None, ack: bytes) -> None:
        self.topic = topic
        self.payload = payload  # None: far too large, and never read
        self.ack = ack  # the packet that acknowledges it; empty at QoS 0
        self.done = False


class Parser:
    """Splits the bytes from a broker into packets, however they are cut."""

    def __init__(self, version_5: bool) -> None:
        self._version_5 = version_5
        self._rest = b""
        self._skip = 0

    def feed(self, data: bytes) -> tuple[list[Message], list[tuple[int, bytes]]]:
        """The messages that are now whole, and the type and body of any other packets."""
        data, at = self._rest + data, self._skip
        messages, others = [], []
        try:
            while True:
                first = data[at]
                length, body = _read_length(data, at + 1)
                end = body + length
                if end > len(data) and length <= LONGEST_PACKET:
                    break
                if first >> 4 == PUBLISH:
                    start = topic_end = body + 2 + (data[body] << 8 | data[body + 1])
                    ack = b""
                    if first & 6:
                        start += 2
                        ack = b"\x40\x02%c%c" % (data[topic_end], data[topic_end + 1])
                    payload = None
                    if length <= LONGEST_PACKET:
                        if self._version_5:
                            start = sum(_read_length(data, start))  # past the properties
                        payload = data[start:end]
                    elif start > len(data):
                        break
                    messages.append(Message(data[body + 2 : topic_end], payload, ack))
                else:
                    others.append((first >> 4, data[body:end]))
                at = end
        except IndexError:
            pass  # the bytes end inside a header
        self._rest, self._skip = data[at:], max(0, at - len(data))
        return messages, others


def publish(topic: bytes, payload: bytes, version_5: bool) -> bytes:
    """A PUBLISH at QoS 0."""
    properties = b"\0" * version_5
    length = _write_length(2 + len(topic) + len(properties) + len(payload))
    return b"".join((b"\x30", length, len(topic).to_bytes(2), topic, properties, payload))


def _read_length(data: bytes, at: int) -> tuple[int, int]:
    """A variable-length integer, and where it ends."""
    value = shift = 0
    while (byte := data[at]) > 127:
        value, shift, at = value | (byte & 127) << shift, shift + 7, at + 1
    return value | byte << shift, at + 1


def _write_length(value: int) -> bytes:
    return b"%c" % value if value < 128 else b"%c%b" % (value & 127 | 128, _write_length(value >> 7))
