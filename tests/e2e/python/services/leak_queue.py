"""A worker thread reports to a queue that nobody reads."""

# holder: results
import queue
import threading

from load import render, requests


class Worker(threading.Thread):
    def __init__(self):
        super().__init__()
        self.jobs = queue.Queue(maxsize=100)
        self.results = queue.Queue()

    def run(self):
        while (job := self.jobs.get()) is not None:
            self.results.put(render(job))  # guilty


def main():
    worker = Worker()
    worker.start()
    for number in requests():
        worker.jobs.put(number)
    worker.jobs.put(None)
    worker.join()


main()
