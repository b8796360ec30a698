"""Cyclic garbage, which waits for the collector and is no leak."""

from load import render, requests


class Node:
    def __init__(self, parent, text):
        self.parent, self.text, self.children = parent, text, []
        if parent:
            parent.children.append(self)


for number in requests():
    root = Node(None, "")
    for line in render(number).splitlines():
        Node(root, line)
