"""Each connection subscribes, and none unsubscribes."""

# holder: _listeners
import collections

from load import render, requests


class Bus:
    def __init__(self):
        self._listeners = collections.defaultdict(list)
        self.history = collections.deque(maxlen=500)

    def on(self, event, listener):
        self._listeners[event].append(listener)  # guilty


class Connection:
    __slots__ = ("buffer",)

    def __init__(self, bus, greeting):
        self.buffer = bytearray(greeting.encode())
        bus.on("shutdown", self.close)  # guilty

    def close(self):
        self.buffer.clear()


def main():
    bus = Bus()
    for number in requests():
        page = render(number)
        bus.history.append(page)
        Connection(bus, page)


main()
