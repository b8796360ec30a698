"""A buffer that fills and is flushed, again and again."""

from load import render, requests

buffer = []
for number in requests():
    buffer.append(render(number))
    if len(buffer) == 400:
        buffer = []
