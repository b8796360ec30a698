"""Stored exceptions keep their tracebacks, and those keep whole frames."""

# holder: failures
from load import render, requests


class Client:
    failures = []

    def fetch(self, number):
        body = render(number) * 3
        if number % 3 == 0:
            raise TimeoutError("no answer")
        return body

    def fetch_or_none(self, number):
        try:
            return self.fetch(number)
        except TimeoutError as error:
            self.failures.append(error)  # guilty


for each in requests():
    Client().fetch_or_none(each)
