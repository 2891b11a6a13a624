"""Pretrained weights on disk. Fetching them is the only use that astroclf makes of the network."""

import os
import re
import shutil
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path

from astroclf_core.domain.errors import FileError, SettingError, cause_of
from astroclf_core.jobs import Job

ALEXNET = "alexnet"
"""torchvision's ImageNet weights, which timm does not have."""

_CONFIG, _CARD = "config.json", "README.md"
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_ANSWER_SECONDS = 8


def user_folder() -> Path:
    return Path(os.environ.get("ASTROCLF_WEIGHTS") or Path.home() / ".astroclf" / "weights")


def folder_name(name: str) -> str:
    bare = name.removeprefix("hf-hub:").removeprefix("hf_hub:").removeprefix("timm/")
    return re.sub(r"[^\w.@-]", "--", bare).lstrip(".")


def encoders_in(places: Sequence[Path]) -> dict[str, Path]:
    """By name. The first place that has one wins."""
    folders = [each for place in reversed(places) for each in sorted(place.glob("[!.]*"))]
    return {each.name: each for each in folders if _is_complete(each)}


def find_encoder(name: str, places: Sequence[Path]) -> Path | None:
    """`name` may be a folder's path."""
    choices = [*(place / folder_name(name) for place in places), Path(name).expanduser()]
    return next(filter(_is_complete, choices), None)


def weights_file(folder: Path) -> Path:
    return next(folder / name for name in _WEIGHTS if (folder / name).is_file())


def add_encoder(source: Path, name: str, place: Path) -> Path:
    """Copy in a folder as timm saves it, or AlexNet's `.pth` file."""
    if name == ALEXNET and source.is_file():
        with _filling(place, name) as draft:
            shutil.copyfile(source, draft / _WEIGHTS[1])
    elif _is_complete(source):
        with _filling(place, name) as draft:
            for each in (_CONFIG, _CARD, *_WEIGHTS):
                if (source / each).is_file():
                    shutil.copyfile(source / each, draft / each)
    else:
        raise FileError(source, f"an encoder's folder holds {_CONFIG} and {' or '.join(_WEIGHTS)}")
    return place / folder_name(name)


def fetch_encoder(name: str, job: Job) -> Path:
    """Into the user's folder. A thread of its own does the waiting, so the job can be cancelled."""
    job.begin(f"Fetching {name}")
    outcome: Future[None] = Future()

    def work() -> None:
        try:
            with _filling(user_folder(), name) as draft:
                _download_alexnet(draft) if name == ALEXNET else _download(_repository(name), draft)
            outcome.set_result(None)
        except Exception as error:  # the hub, its HTTP library and the disk each have their own
            outcome.set_exception(error)

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    while worker.is_alive():
        worker.join(0.1)
        job.check()
    if isinstance(error := outcome.exception(), SettingError):
        raise error
    if error:
        cause = cause_of(error).strip().splitlines()[0][:120]
        raise SettingError(
            f"the weights of '{name}' are not on this computer and could not be fetched ({cause}); "
            "fetch them elsewhere, and add their folder with `astroclf weights add`"
        ) from error
    return user_folder() / folder_name(name)


def _is_complete(folder: Path) -> bool:
    has_weights = any(os.path.isfile(folder / each) for each in _WEIGHTS)  # noqa: PTH113 (it never raises)
    return has_weights and (folder.name == ALEXNET or (folder / _CONFIG).is_file())


@contextmanager
def _filling(place: Path, name: str) -> Iterator[Path]:
    place.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=place, prefix=".") as holder:
        (draft := Path(holder, "draft")).mkdir()
        yield draft
        with suppress(FileNotFoundError):
            (place / folder_name(name)).rename(Path(holder, "old"))
        draft.rename(place / folder_name(name))


def _repository(name: str) -> str:
    import timm

    if re.fullmatch(r"(hf[-_]hub:)?\w[\w.-]*/[\w.-]+", name):
        return name.rpartition(":")[2]
    with suppress(RuntimeError):  # an unknown tag
        about = timm.models.get_pretrained_cfg(name) if timm.is_model(name) else None
        if about and about.hf_hub_id:
            return str(about.hf_hub_id)
    raise SettingError(
        f"encoder '{name}' is no pretrained timm model, no Hugging Face repository, and no folder "
        f"that holds {_CONFIG} and {_WEIGHTS[0]}"
    )


def _download(repository: str, draft: Path) -> None:
    import huggingface_hub as hub

    def obtain(name: str) -> None:
        if not isinstance(path := hub.try_to_load_from_cache(repository, name), str):
            # Asked first and once, since a download retries for minutes where there is no network.
            hub.get_hf_file_metadata(hub.hf_hub_url(repository, name), timeout=_ANSWER_SECONDS)
            path = hub.hf_hub_download(repository, name)
        shutil.copyfile(path, draft / name)

    hub.utils.disable_progress_bars()  # type: ignore[attr-defined]
    obtain(_CONFIG)
    try:
        obtain(_WEIGHTS[0])
    except hub.errors.EntryNotFoundError:
        obtain(_WEIGHTS[1])


def _download_alexnet(draft: Path) -> None:
    from urllib.request import urlopen

    from torchvision.models import AlexNet_Weights

    with (
        urlopen(AlexNet_Weights.IMAGENET1K_V1.url, timeout=_ANSWER_SECONDS) as source,
        (draft / _WEIGHTS[1]).open("wb") as copy,
    ):
        shutil.copyfileobj(source, copy)
