"""A filter in an endless pipeline remembers all that it has passed."""

# holder: already
from load import render, requests


def without_repeats(pages):
    already = set()
    for page in pages:
        if page not in already:
            already.add(page)  # guilty
            yield page


print(sum(map(len, without_repeats(render(n) for n in requests()))))
