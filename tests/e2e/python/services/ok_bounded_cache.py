"""A cache that fills early and then stays full."""

import functools

from load import render, requests


@functools.lru_cache(maxsize=512)
def page(number):
    return render(number)


for each in requests():
    page(each)
