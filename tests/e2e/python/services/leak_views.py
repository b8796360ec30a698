"""One row of each batch is kept, as a view that keeps the whole batch."""

# holder: samples
import numpy

from load import requests


class Monitor:
    def __init__(self):
        self.weights = numpy.ones((1000, 1000))
        self.samples = []

    def step(self, number):
        batch = numpy.full((64, 64), number, dtype=float)  # guilty
        if number % 10 == 0:
            self.samples.append(batch[0])  # guilty
        return (batch * self.weights[:64, :64]).sum()


monitor = Monitor()
for each in requests():
    monitor.step(each)
