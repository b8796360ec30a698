"""Coroutines and generators in every state, cancelled and thrown into."""

import asyncio


async def numbers(count):
    try:
        for number in range(count):
            await asyncio.sleep(0)
            yield [number] * 20
    finally:
        await asyncio.sleep(0)


def relay(depth):
    if depth:
        yield from relay(depth - 1)
    while True:
        try:
            yield depth
        except KeyError as error:
            yield error


async def consume(count):
    unstarted, thrown = relay(3), relay(30)
    total = next(thrown)
    async for item in numbers(count):
        total += sum(item) + len(thrown.throw(KeyError(item)).args) + next(thrown)
    unstarted.close()
    return total


async def main():
    tasks = [asyncio.create_task(consume(n)) for n in range(150)]
    for task in tasks[::3]:
        await asyncio.sleep(0)
        task.cancel()
    results = await asyncio.gather(*tasks, return_exceptions=True)
    print([r for r in results[100:] if isinstance(r, int)])


asyncio.run(main())
