"""Messages that wait: a queue for each device, served in turn, so that none can starve the rest."""

from collections import OrderedDict, deque
from collections.abc import Iterable
from math import inf

from wifix_broker_worker.packets import Message

MOST_MESSAGES = 20_000
MOST_BYTES = 64 * 2**20
BATCH = 512
BATCH_BYTES = 2 * 2**20
FLOOD_S = 5.0


def _size(message: Message) -> int:
    return len(message.topic) + len(message.payload or b"")


class Backlog:
    def __init__(self) -> None:
        self._queues: OrderedDict[bytes, deque[Message]] = OrderedDict()
        self.count = self._bytes = 0
        self._crowded_since = inf
        self._shared_at = -inf  # when more than one device was last waiting

    @property
    def fill(self) -> float:
        """From 1 up, no more should be read."""
        return max(self.count / MOST_MESSAGES, self._bytes / MOST_BYTES)

    def add(self, messages: Iterable[Message]) -> None:
        for message in messages:
            if (queue := self._queues.get(message.topic)) is None:
                queue = self._queues[message.topic] = deque()
            queue.append(message)
            self.count += 1
            self._bytes += _size(message)

    def take(self) -> list[Message]:
        """A batch, with equal shares for the devices that are next in turn."""
        batch: list[Message] = []
        floor = self._bytes - BATCH_BYTES
        share = max(1, BATCH // max(1, len(self._queues)))
        while self._queues and len(batch) < BATCH and self._bytes > floor:
            topic, queue = self._queues.popitem(last=False)
            for _ in range(
                min(share, len(queue), BATCH - len(batch), 1 + BATCH_BYTES // 8 // _size(queue[0]))
            ):
                batch.append(self._pop(queue))
            if queue:
                self._queues[topic] = queue
        return batch

    def shed(self, now: float) -> list[Message]:
        """Give up the oldest messages of a device that floods, since others' wait behind them in the broker.

        It floods if it has kept the backlog crowded, nearly alone, for `FLOOD_S` while others were sending.
        """
        if len(self._queues) > 1:
            self._shared_at = now
        if self.fill < 0.1:
            self._crowded_since = inf
        elif self.fill >= 0.5:
            self._crowded_since = min(self._crowded_since, now)
        shed = []
        if self.fill >= 0.5 and now - self._crowded_since > FLOOD_S and now - self._shared_at < 6 * FLOOD_S:
            queue = max(self._queues.values(), key=len)
            if len(queue) >= 0.9 * self.count:
                while self.fill > 0.25 and len(queue) > 1:
                    shed.append(self._pop(queue))
        return shed

    def _pop(self, queue: deque[Message]) -> Message:
        message = queue.popleft()
        self.count -= 1
        self._bytes -= _size(message)
        return message
