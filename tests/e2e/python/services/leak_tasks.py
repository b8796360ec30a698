"""Tasks wait for an answer that never comes."""

# holder: pending
import asyncio

from load import render, requests


class Gateway:
    def __init__(self):
        self.pending = set()

    async def forward(self, number):
        page = render(number)
        if number % 4 == 0:
            await asyncio.Event().wait()
        return page

    def accept(self, number):
        task = asyncio.create_task(self.forward(number))  # guilty
        self.pending.add(task)  # guilty
        task.add_done_callback(self.pending.discard)


async def main():
    gateway = Gateway()
    for number in requests():
        gateway.accept(number)
        await asyncio.sleep(0)


asyncio.run(main())
