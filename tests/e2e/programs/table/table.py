"""Reads ENTRIES and ROUNDS. Fills a table, replaces its entries for so many
rounds, says "ready", and waits for the end of its input."""

import sys

entries, rounds = map(int, input().split())
sessions = {}
for turn in range(rounds + 1):
    for key in range(entries):
        sessions[key] = [key, turn]
print("ready", flush=True)
sys.stdin.read()
print(len(sessions))
