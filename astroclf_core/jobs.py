"""Progress, cancellation and fan-out for long work."""

import os
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from astroclf_core.cluster import check_cluster, on_cluster
from astroclf_core.domain.errors import Cancelled, SettingError
from astroclf_core.domain.learning import EpochScores

Task = TypeVar("Task")
Result = TypeVar("Result")

# Starting worker processes and importing numerical libraries in them costs about this much.
_WORTH_PROCESSES_SECONDS = 1.5
_TASKS_IN_FLIGHT_PER_CORE = 32
_DEVICE = re.compile(r"auto|cpu|mps|cuda(:\d+)?")


class Progress(NamedTuple):
    stage: str
    done: int
    total: int
    """Zero where the amount of work is unknown."""
    seconds_left: float | None

    @property
    def time_left(self) -> str:
        return "" if self.seconds_left is None else f"{duration(self.seconds_left)} left"


def duration(seconds: float) -> str:
    if seconds >= 2 * 3600:
        return f"{seconds / 3600:.0f} hours"
    return f"{seconds / 60:.0f} min" if seconds >= 90 else f"{seconds + 0.5:.0f} s"


@dataclass
class _Signals:
    is_cancelled: bool = False
    resumes_at: float = 0.0


class Job:
    """Passed into long work, which reports to it and stops when it is cancelled."""

    def __init__(
        self,
        on_progress: Callable[[Progress], None] | None = None,
        on_notice: Callable[[str], None] | None = None,
        on_epoch: Callable[[EpochScores], None] | None = None,
    ) -> None:
        self._on_progress, self._on_notice, self._on_epoch = on_progress, on_notice, on_epoch
        self.device = "auto"
        self.scheduler: str | None = None
        self._signals = _Signals()
        self._heading = ""
        self._stage, self._done, self._total, self._began = "", 0, 0, 0.0

    def cancel(self) -> None:
        """May be called from any thread. The work raises `Cancelled` at its next report."""
        self._signals.is_cancelled = True

    def pause(self, seconds: float) -> None:
        """May be called from any thread, which then has the interpreter to itself for that long."""
        self._signals.resumes_at = time.monotonic() + seconds

    def check(self) -> None:
        if (rest := self._signals.resumes_at - time.monotonic()) > 0:
            time.sleep(rest)
        if self._signals.is_cancelled:
            raise Cancelled

    @property
    def is_heard(self) -> bool:
        """Whether anyone reads its notices."""
        return self._on_notice is not None

    def notice(self, text: str) -> None:
        """Something that the user should know now, and not only when the work has ended."""
        if self._on_notice:
            self._on_notice(text)

    def record(self, epoch: EpochScores) -> None:
        if self._on_epoch:
            self._on_epoch(epoch)

    def silent(self) -> "Job":
        """For a part of the work whose steps do not count. It is cancelled with this one."""
        part = Job()
        part._signals, part.device = self._signals, self.device
        return part

    def __reduce__(self) -> tuple[Any, ...]:
        """On a cluster's worker, only the device is left of it."""
        return Job, (), {"device": self.device}

    def spread(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Yield `work(task)` in order: from the cluster if there is one, or else from here."""
        return (
            on_cluster(self.scheduler, work, tasks, self.check)
            if self.scheduler
            else map(work, tasks)
        )

    def fan_out(
        self, work: Callable[[Task], Result], tasks: Iterable[Task], count: int
    ) -> Iterator[Result]:
        """As `spread`, for work that takes one core: here, it goes to a process for each."""
        return self.spread(work, tasks) if self.scheduler else fan_out(work, tasks, count)

    def place(self, device: str, scheduler: str | None = None) -> None:
        """Say where this job's networks run, and the address of any Dask cluster."""
        if not _DEVICE.fullmatch(device):
            raise SettingError(f"device '{device}': choose auto, cpu, mps, cuda or cuda:N")
        if scheduler:
            check_cluster(scheduler)
        self.device, self.scheduler = device, scheduler

    @contextmanager
    def headed(self, heading: str) -> Iterator[None]:
        """Put `heading` before the name of each stage that begins inside."""
        outer, self._heading = self._heading, self._heading + heading
        try:
            yield
        finally:
            self._heading = outer

    def begin(self, stage: str, total: int = 0) -> None:
        self._stage, self._began = self._heading + stage, time.monotonic()
        self._done, self._total = 0, total
        self.advance(0)

    def advance(self, steps: int = 1) -> None:
        self.check()
        self._done += steps
        if self._on_progress is None:
            return
        seconds_left = None
        if self._done and self._total:
            elapsed = time.monotonic() - self._began
            seconds_left = elapsed * max(self._total - self._done, 0) / self._done
        self._on_progress(Progress(self._stage, self._done, self._total, seconds_left))


def batches(items: Iterable[Task], size: int) -> Iterator[list[Task]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def fan_out(work: Callable[[Task], Result], tasks: Iterable[Task], count: int) -> Iterator[Result]:
    """Yield `work(task)` in order, from worker processes if there is enough to pay for them.

    `count` is the number of tasks. They are drawn a few at a time, so memory stays flat.
    """
    from threadpoolctl import threadpool_limits

    remaining = iter(tasks)
    for done, task in enumerate(remaining, start=1):
        began = time.perf_counter()
        # As in a worker: these matrices are too small to gain from threads.
        with threadpool_limits(1):
            result = work(task)
        seconds = time.perf_counter() - began
        yield result
        # The first task also pays for imports, so it says little about the rest.
        if done > 1 and seconds * (count - done) > _WORTH_PROCESSES_SECONDS:
            yield from _in_parallel(work, remaining, prefer="processes", initializer=_stand_back)
            return


def in_threads(work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """Yield `work(task)` in order, for work that releases the GIL and shares large arrays."""
    from threadpoolctl import threadpool_limits

    def single_threaded(task: Task) -> Result:
        with threadpool_limits(1, user_api="openmp"):  # this limit is kept per thread
            return work(task)

    if len(tasks) == 1:
        yield work(tasks[0])
        return
    # scikit-learn swaps the process's warning filters, and from several threads may lose them.
    with threadpool_limits(1, user_api="blas"), warnings.catch_warnings(record=True):
        yield from _in_parallel(single_threaded, tasks, prefer="threads")


def _stand_back() -> None:
    """In a worker. A job of low priority holds the GIL at times, so its workers must be lower."""
    if sys.platform == "linux" and os.nice(0) > 0:
        with suppress(OSError):  # some sandboxes forbid it
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def _in_parallel(
    work: Callable[[Task], Result], tasks: Iterable[Task], **options: Any
) -> Iterator[Result]:
    from joblib import Parallel, cpu_count, delayed

    # Leaving early is how a job is cancelled; joblib would warn of the unused results.
    warnings.filterwarnings("ignore", ".*adjusting the input task iterator", UserWarning)
    for wave in batches(tasks, _TASKS_IN_FLIGHT_PER_CORE * cpu_count()):
        parallel = Parallel(-1, return_as="generator", batch_size=1, max_nbytes=None, **options)
        yield from parallel(delayed(work)(task) for task in wave)
