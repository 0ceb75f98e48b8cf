"""Sharing batches among processes, in order and with few of them in memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from typing import Any

import loky

from lmgraft.errors import InputError

ALONE = 4  # batches that are done before any process is started, which takes longer than they do

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


@contextmanager
def parallel_map(workers: int | None) -> Iterator[Map]:
    """loky's processes, unlike the standard library's, do not run the caller's script again."""
    count = workers or loky.cpu_count()
    pool = loky.ProcessPoolExecutor(count, env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"})

    def each_result(function: Callable[[Any], Any], batches: Iterable[Any]) -> Iterator[Any]:
        pending: deque[Future[Any]] = deque()
        for number, batch in enumerate(batches):
            if count == 1 or number < ALONE:
                yield function(batch)
                continue
            pending.append(pool.submit(function, batch))
            if len(pending) > 2 * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    try:
        yield each_result
    except BrokenExecutor as error:
        raise InputError("a worker process died, perhaps for want of memory; try fewer --workers.") from error
    finally:
        pool.shutdown(kill_workers=True)
