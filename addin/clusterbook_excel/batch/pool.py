"""Worker processes on this machine. Each has one file at a time, so a death is pinned on that file alone."""

import atexit
import gc
import multiprocessing
import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from multiprocessing.connection import Connection, wait
from typing import Any, cast

from clusterbook.language import _
from clusterbook.progress import Cancelled, listener, reporting_to
from clusterbook_excel.batch.orders import Report, Task, refused

Finished = tuple[int, list[Report]]
"""A task's position, and its reports."""

SECONDS_BETWEEN_UPDATES = 0.1
_SECONDS_TO_STOP = 0.7


@cache
def collect_garbage_rarely() -> None:
    """Importing numba and pandas makes many lasting objects; combing them took a sixth of a small job's time."""
    gc.set_threshold(200_000, 50)
    atexit.register(gc.freeze)


def process_file(task: Task) -> list[Report]:
    # Imported in the worker, after its number of threads is set.
    from clusterbook_excel.batch.work import process

    return process(task)


def worker_died(task: Task) -> Report:
    text = _("The process that worked on this file died, perhaps for lack of memory: try the file alone.")
    return refused(task.source, text)


def in_processes(
    tasks: Sequence[Task], count: int, threads: int, work: Callable[[Task], list[Report]] = process_file
) -> Iterator[Finished | None]:
    """Tasks as they finish, and None now and then while none does. Closing the iterator stops the workers."""
    waiting, tried = deque(range(len(tasks))), set[int]()
    workers: list[_Worker] = []
    try:
        while waiting or any(worker.position is not None for worker in workers):
            idle = [worker for worker in workers if worker.position is None]
            while waiting and (idle or len(workers) < count):
                if not idle:
                    workers.append(_Worker(work, threads))
                position = waiting.popleft()
                (idle.pop() if idle else workers[-1]).give(position, tasks[position])
            busy = {worker.pipe: worker for worker in workers if worker.position is not None}
            for pipe in wait(list(busy), SECONDS_BETWEEN_UPDATES):
                worker = busy[cast(Any, pipe)]
                position = cast(int, worker.position)
                try:
                    if (reports := worker.receive()) is not None:
                        yield position, reports
                except (EOFError, OSError):
                    workers.remove(worker)
                    worker.end(0)
                    # A second try would add a second run to a workbook that was saved just before the death.
                    if position in tried or tasks[position].output.in_place:
                        yield position, [worker_died(tasks[position])]
                    else:
                        tried.add(position)
                        waiting.append(position)
            yield None
    finally:
        for worker in workers:
            worker.pipe.close()
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for worker in workers:
            worker.end(deadline - time.monotonic())


class _Worker:
    def __init__(self, work: Callable[[Task], list[Report]], threads: int) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end, work, threads), daemon=True)
        self.process.start()
        far_end.close()
        self.position: int | None = None

    def give(self, position: int, task: Task) -> None:
        self.position = position
        with suppress(OSError):  # If it died while idle, the next read says so.
            self.pipe.send(task)

    def receive(self) -> list[Report] | None:
        message: str | list[Report] = self.pipe.recv()
        if isinstance(message, str):
            listener().announce(message)
            return None
        self.position = None
        return message

    def end(self, seconds: float) -> None:
        self.pipe.close()
        self.process.join(max(seconds, 0))
        self.process.kill()
        self.process.join()


@dataclass(frozen=True)
class _Parent:
    """A worker's listener. Nothing is sent to a busy worker, so anything to read means that the parent has hung up."""

    pipe: Connection

    def update(self, task: str, share: float) -> None:
        try:
            hung_up = self.pipe.poll()
        except OSError:
            hung_up = True
        if hung_up:
            raise Cancelled

    def announce(self, text: str) -> None:
        self.pipe.send(text)


def _serve(pipe: Connection, work: Callable[[Task], list[Report]], threads: int) -> None:
    collect_garbage_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(CLUSTERBOOK_THREADS=str(threads), OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    with suppress(EOFError, OSError, Cancelled), reporting_to(_Parent(pipe)):
        while True:
            pipe.send(work(pipe.recv()))
