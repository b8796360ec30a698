"""Modules and tables that are each loaded once, on first use."""

import importlib

from load import render, requests

LIBRARIES = {300: "decimal", 900: "json", 1500: "csv", 2100: "email.parser"}
for number in requests():
    if number in LIBRARIES:
        importlib.import_module(LIBRARIES[number])
    render(number)
