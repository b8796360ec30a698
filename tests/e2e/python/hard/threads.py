"""Threads that come and go, with finalizers, weak references and sorting."""

import gc
import threading
import time
import weakref

finalized = []


class Resource:
    def __init__(self, number):
        self.number, self.me = number, self

    def __del__(self):
        time.sleep(0)
        finalized.append(self.number)

    def __sizeof__(self):
        raise SystemExit("the census ran the program's code")


def slow_key(item):
    time.sleep(0)
    return -item.number


def work(start, totals):
    local = threading.local()
    local.items = [Resource(start + n) for n in range(300)]
    local.items.sort(key=slow_key)
    alive = weakref.WeakSet(local.items)
    totals.append(sum(tuple(slow_key(item) for item in alive)))


totals = []
for wave in range(4):
    threads = [threading.Thread(target=work, args=(n, totals)) for n in range(5)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
gc.collect()
print(sorted(totals), len(finalized))
threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
