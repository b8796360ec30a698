"""A program that mostly allocates: it builds, encodes and decodes orders."""

import collections
import json
import sys


class Line:
    def __init__(self, number):
        self.product = f"product-{number % 977}"
        self.price = number % 89 * 1.25
        self.tags = self.product.split("-")


recent = collections.deque(maxlen=5000)
for number in range(int(sys.argv[1])):
    lines = [Line(number + n) for n in range(8)]
    order = {"id": number, "lines": [(x.product, x.price, x.tags) for x in lines]}
    recent.append((lines, json.loads(json.dumps(order))))
