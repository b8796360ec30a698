"""Times a census with holders and Pympler's summary of one heap, in turn."""

import sys
import time

import heapcensus
from pympler import muppy, summary


class Session:
    def __init__(self, number):
        self.user = f"user-{number}"
        self.cart = [number + 1000, number + 2000]
        self.settings = {"theme": self.user, "zoom": number * 0.5}


def seconds(work):
    began = time.process_time()
    work()
    return time.process_time() - began


sessions = {f"token-{n}": Session(n) for n in range(int(sys.argv[1]))}
heapcensus.start(f"out={sys.argv[2]},holders=on,periodic=off")
# Ours goes first, as the peer gives each instance a dictionary.
ours = min(seconds(heapcensus.census) for _ in range(5))
heapcensus.stop()
peer = min(seconds(lambda: summary.summarize(muppy.get_objects())) for _ in range(3))
print(peer, ours)
