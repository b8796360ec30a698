"""A logger for each job, which the logging module keeps for ever."""

# holder: loggerDict
import logging

from load import render, requests


def work(number):
    log = logging.getLogger(f"job-{number}")  # guilty
    log.debug("rendered %d bytes", len(render(number)))


for each in requests():
    work(each)
