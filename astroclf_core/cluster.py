"""Fan-out over a Dask cluster. Workers only compute: this program alone writes to the project."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from astroclf_core.domain.errors import AstroclfError, SettingError

Task = TypeVar("Task")
Result = TypeVar("Result")

_CONNECT_SECONDS = 5
_TASKS_IN_FLIGHT_PER_THREAD = 4


def check_cluster(address: str) -> None:
    with _client(address) as client:
        if not client.nthreads():
            raise SettingError(
                f"the scheduler at {address} has no workers; start some with `dask worker`"
            )


def on_cluster(
    address: str, work: Callable[[Task], Result], tasks: Iterable[Task], check: Callable[[], None]
) -> Iterator[Result]:
    """In order, a few tasks ahead. `check` is called while waiting, and may raise."""
    remaining = iter(tasks)
    if not (first := list(islice(remaining, 1))):
        return
    import cloudpickle
    from distributed import KilledWorker

    with _client(address) as client:
        # Sent once. As a task's result, and not as scattered data, it outlives a lost worker.
        shared = client.submit(cloudpickle.loads, cloudpickle.dumps(work), pure=False)
        ahead = _TASKS_IN_FLIGHT_PER_THREAD * max(sum(client.nthreads().values()), 1)

        def submitted(some: Iterable[Task]) -> list[Any]:
            return [
                client.submit(_run, shared, cloudpickle.dumps(task), pure=False) for task in some
            ]

        pending = deque(submitted([*first, *islice(remaining, ahead)]))
        while pending:
            check()
            try:
                result = pending[0].result(timeout=0.25)
            except TimeoutError:
                continue
            except (KilledWorker, CancelledError) as error:
                raise AstroclfError(
                    f"the cluster at {address} failed: {type(error).__name__}"
                ) from error
            pending.popleft()
            pending.extend(submitted(islice(remaining, 1)))
            yield result


def _run(work: Callable[[Any], Result], packed: bytes) -> Result:
    import cloudpickle

    return work(cloudpickle.loads(packed))


@contextmanager
def _client(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError as error:
        raise SettingError(
            "--scheduler needs Dask: install astroclf with its extra, [cluster]"
        ) from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SettingError(f"no Dask scheduler answers at {address}") from error
    with client:
        yield client
