"""Workers on other machines, through Dask. Files travel as bytes, so no shared disk is needed and only we write."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from clusterbook.language import _
from clusterbook.progress import listener
from clusterbook.refusals import Refusal
from clusterbook_excel.batch.orders import Report, Task, refused
from clusterbook_excel.batch.pool import SECONDS_BETWEEN_UPDATES, Finished, worker_died
from clusterbook_excel.batch.work import finished_earlier, guarded, process
from clusterbook_excel.files.whole import write_whole

_SECONDS_TO_CONNECT = 10
_TASKS_PER_THREAD = 2  # Enough to keep workers busy without holding every file in memory.


def on_cluster(tasks: Sequence[Task], address: str) -> Iterator[Finished | None]:
    """Tasks as they finish, and None now and then while none does."""
    distributed = _distributed()
    with _connected(distributed, address) as client:
        waiting = deque(enumerate(tasks))
        running: dict[Any, tuple[int, Task, bytes]] = {}
        while waiting or running:
            threads = _threads(client)
            while waiting and len(running) < max(1, threads * _TASKS_PER_THREAD):
                position, task = waiting.popleft()
                if reports := guarded(task, partial(_send, client, running, position, task)):
                    yield position, reports
            with suppress(TimeoutError):
                distributed.wait(list(running), SECONDS_BETWEEN_UPDATES, "FIRST_COMPLETED")
            for future in [future for future in running if future.done()]:
                position, task, content = running.pop(future)
                yield position, guarded(task, partial(_deliver, future, task, content))
            yield None


def _distributed() -> Any:
    try:
        import distributed
    except ImportError:
        raise Refusal(_('--scheduler needs Dask: install Clusterbook with its extra, "clusterbook[dask]".')) from None
    return distributed


def _connected(distributed: Any, address: str) -> Any:
    try:
        return distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=True)
    except (OSError, ValueError):
        text = _("No Dask scheduler answers at {address}: check the address, and that it is running.")
        raise Refusal(text.format(address=address)) from None


def _threads(client: Any) -> int:
    try:
        threads = sum(client.nthreads().values())
    except (OSError, RuntimeError, AttributeError):
        raise Refusal(_("The Dask scheduler was lost: run again, and finished files will be skipped.")) from None
    if not threads:
        listener().announce(_("The Dask cluster has no workers; waiting for one."))
    return int(threads)


def _send(client: Any, running: dict[Any, tuple[int, Task, bytes]], position: int, task: Task) -> list[Report]:
    """Reports only where there is no need to send it."""
    earlier = finished_earlier(task)
    if earlier and not (task.output.json or task.output.cards):
        return earlier
    content = task.source.read_bytes()
    # Paths of this system may not exist as objects on the worker's.
    portable = (
        task.source.name,
        task.destination and task.destination.suffix,
        task.order,
        replace(task.output, path=None),
    )
    running[client.submit(_process_bytes, content, *portable, pure=False)] = position, task, content
    return []


def _process_bytes(content: bytes, name: str, suffix: str | None, order: Any, output: Any) -> tuple[list[Any], bytes]:
    os.environ.setdefault("CLUSTERBOOK_THREADS", "1")
    with TemporaryDirectory() as folder:
        source, destination = Path(folder, name), Path(folder, "out", f"result{suffix}")
        source.write_bytes(content)
        reports = process(Task(source, destination if suffix else None, order, output))
        result = destination.read_bytes() if destination.exists() else b""
    return [{**vars(report), "source": None, "destination": None} for report in reports], result


def _deliver(future: Any, task: Task, content: bytes) -> list[Report]:
    if future.cancelled():
        return [refused(task.source, _("The Dask cluster dropped this file: run again."))]
    if isinstance(error := future.exception(), _distributed().KilledWorker):
        return [worker_died(task)]
    if error:
        text = _("A Dask worker could not run the job ({error}): install the same Clusterbook on every worker.")
        return [refused(task.source, text.format(error=repr(error)))]
    entries, result = future.result()
    skipped = bool(result and finished_earlier(task))
    if task.destination and result and not skipped:
        if task.destination == task.source and task.source.read_bytes() != content:
            raise Refusal(_("The file was changed during the run, so it was left alone: run again."))
        write_whole(task.destination, result)
    reports = [replace(Report(**entry), source=task.source) for entry in entries]
    status: Literal["skipped", "done"] = "skipped" if skipped else "done"
    return [
        report if report.reason else replace(report, status=status, destination=task.destination) for report in reports
    ]
