"""A mutable default argument."""

# holder: seen
from load import render, requests


def unique_lines(page, seen=[]):
    lines = sorted(set(page.splitlines()))
    seen.extend(lines[:4])  # guilty
    return lines


for number in requests():
    unique_lines(render(number))
