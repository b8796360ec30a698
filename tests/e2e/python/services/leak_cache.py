"""A cache whose key holds a request's number, so that it never hits."""

# holder: cache._entries
from load import render, requests


class Cache:
    def __init__(self):
        self._entries = {}
        self._recent = []

    def remember(self, key, page):
        self._entries[key] = page  # guilty
        self._recent = [*self._recent[-20:], key]


cache = Cache()
for number in requests():
    cache.remember(("page", number), render(number))  # guilty
