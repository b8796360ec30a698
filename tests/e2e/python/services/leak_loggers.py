"""A logger is asked for by a name that holds the request's number."""

# holder: loggerDict
import logging

from load import render, requests

for number in requests():
    log = logging.getLogger(f"job-{number}")  # guilty
    log.debug(render(number))
