"""A whole batch: gather the files, share them out, hear the reports, write the summary."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from clusterbook.catalogue import ANALYSES
from clusterbook.language import _, number, speaking
from clusterbook.parallel import thread_count
from clusterbook.progress import listener
from clusterbook.refusals import Refusal
from clusterbook_excel.batch.destinations import common_folder, names_a_file, plan
from clusterbook_excel.batch.inputs import Inputs
from clusterbook_excel.batch.orders import Order, Output, Report, Task, refused
from clusterbook_excel.batch.pool import Finished, in_processes, process_file


@dataclass(frozen=True)
class Batch:
    reports: Sequence[Report]
    summary: Path | None = None

    @property
    def refusals(self) -> list[Report]:
        return [report for report in self.reports if report.status == "refused"]


def run_batch(
    inputs: Inputs,
    order: Order,
    output: Output = Output(),  # noqa: B008 - It is frozen.
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_report: Callable[[Report], None] = lambda report: None,
) -> Batch:
    """Reports come in the order of the inputs. Progress goes to the current listener, which may cancel."""
    with speaking(order.language):
        if order.analysis and not order.model:
            ANALYSES[order.analysis].settings.read(order.options)  # A wrong setting is refused once, not for each file.
        steps = [*inputs.refusals, *plan(inputs, order, output)]
        reports = []
        with closing(_in_order(steps, jobs or thread_count(), scheduler)) as arriving:
            for report in arriving:
                on_report(report)
                reports.append(replace(report, figures=None))
        if not (inputs.several and inputs.files and output.workbooks):
            return Batch(reports)
        folder = _summary_folder(inputs, output)
        try:
            from clusterbook_excel.batch.summary import write_summary

            return Batch(reports, write_summary(reports, folder, output.overwrite))
        except (Refusal, OSError) as error:
            on_report(failure := refused(folder, _("The summary could not be written. {reason}").format(reason=error)))
            return Batch([*reports, failure])


def _summary_folder(inputs: Inputs, output: Output) -> Path:
    if output.path:
        return output.path.parent if names_a_file(output.path) else output.path
    roots = [file.root.absolute() for file in inputs.files]
    shared = common_folder(roots)
    return shared if shared in roots else roots[0]


def _in_order(steps: Sequence[Task | Report], jobs: int, scheduler: str | None) -> Generator[Report, None, None]:
    places = [place for place, step in enumerate(steps) if isinstance(step, Task)]
    ready = {place: [step] for place, step in enumerate(steps) if isinstance(step, Report)}
    following = finished = 0
    with closing(_finishing([cast(Task, steps[place]) for place in places], jobs, scheduler)) as arrivals:
        for arrival in arrivals:
            if arrival:
                ready[places[arrival[0]]] = arrival[1]
                finished += 1
            while following in ready:
                yield from ready.pop(following)
                following += 1
            if len(places) > 1 or (places and scheduler):
                words = _("Files: {done} of {total}").format(done=number(finished), total=number(len(places)))
                listener().update(words, finished / len(places))


def _finishing(tasks: Sequence[Task], jobs: int, scheduler: str | None) -> Generator[Finished | None, None, None]:
    yield None
    if tasks and scheduler:
        from clusterbook_excel.batch.remote import on_cluster

        yield from on_cluster(tasks, scheduler)
    elif len(tasks) == 1:
        yield 0, process_file(tasks[0])
    elif tasks:
        # Files share out better than threads do, so threads get only the cores that there are no files for.
        yield from in_processes(tasks, jobs, max(1, jobs // len(tasks)))
