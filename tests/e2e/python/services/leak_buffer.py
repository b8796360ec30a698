"""Output is captured in a buffer that nothing drains."""

# holder: captured
import io

from load import render, requests


class Runner:
    def __init__(self):
        self.captured = io.BytesIO()

    def step(self, number):
        self.captured.write(render(number).encode())  # guilty


runner = Runner()
for number in requests():
    runner.step(number)
