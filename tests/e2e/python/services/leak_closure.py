"""A timing decorator keeps each call's arguments."""

# holder: calls
import functools
import time

from load import render, requests


def timed(function):
    calls = []

    @functools.wraps(function)
    def wrapper(*arguments):
        calls.append({"at": time.time(), "arguments": arguments})  # guilty
        return function(*arguments)

    return wrapper


@timed
def send(page):
    return len(page)


for number in requests():
    scratch = {"page": render(number), "headers": {"status": 200}}
    send(scratch["page"])
