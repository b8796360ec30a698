"""functools.cache on a method keeps every instance."""

# holder: total
import functools

from load import render, requests


class Invoice:
    def __init__(self, number):
        self.lines = render(number).splitlines()

    @functools.cache
    def total(self):
        return len(self.lines)


def bill(number):
    return Invoice(number).total()  # guilty


for each in requests():
    bill(each)
