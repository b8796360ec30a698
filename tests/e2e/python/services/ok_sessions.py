"""Sessions in asyncio, each of which ends."""

import asyncio
import weakref

from load import render, requests


class Session:
    def __init__(self, page):
        self.page = page


sessions = weakref.WeakValueDictionary()


async def serve(number):
    sessions[number] = session = Session(render(number))
    await asyncio.sleep(0.02)
    return session.page


async def main():
    async with asyncio.TaskGroup() as group:
        for number in requests():
            group.create_task(serve(number))
            await asyncio.sleep(0)


asyncio.run(main())
