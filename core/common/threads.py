"""Both cores, without holding every file in memory at once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import polars as pl

Item = TypeVar("Item")
Result = TypeVar("Result")
Rows = TypeVar("Rows", pl.Series, pl.DataFrame)
_SLICE = 40_000


def map_ahead(
    work: Callable[[Item], Result], items: Iterable[Item], ahead: int = 2
) -> Iterator[Result]:
    """Like `map`, with a few results being worked out before they are asked for."""
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(ahead) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def by_slices(work: Callable[[Rows], Result], rows: Rows) -> list[Result]:
    """For work that treats each row alone, so that one large file gets both cores too."""
    if len(rows) <= _SLICE:
        return [work(rows)]
    return list(map_ahead(work, (rows.slice(at, _SLICE) for at in range(0, len(rows), _SLICE))))


@contextmanager
def in_background(work: Callable[[Item], object]) -> Iterator[Callable[[Item], None]]:
    """Yields what hands an item to another thread, once that has finished with the last one."""
    pending: list[Future[object]] = []

    def hand_over(item: Item) -> None:
        if pending:
            pending.pop().result()
        pending.append(thread.submit(work, item))

    with ThreadPoolExecutor(1) as thread:
        yield hand_over
        if pending:
            pending.pop().result()


def batched(
    items: Iterable[Item], size: Callable[[Item], int], target: int
) -> Iterator[list[Item]]:
    """Runs of items that end when another like the last would take them past the target."""
    batch: list[Item] = []
    for item in items:
        batch.append(item)
        if sum(map(size, batch)) + size(item) > target:
            yield batch
            batch = []
    if batch:
        yield batch
