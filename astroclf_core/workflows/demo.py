"""A simulated project, trained and ready to review."""

import tempfile
from pathlib import Path

from astroclf_core.domain.errors import ProjectError, SettingError
from astroclf_core.domain.query import Queue
from astroclf_core.formats.atomic import filling
from astroclf_core.jobs import Job
from astroclf_core.project import Project
from astroclf_core.simulate.survey import SIMULATORS, simulate_survey
from astroclf_core.store.settings import read_setting, write_setting
from astroclf_core.workflows.ingest import import_files
from astroclf_core.workflows.join import join_table
from astroclf_core.workflows.predict import predict
from astroclf_core.workflows.train import train


def build_demo(
    folder: Path | str | None = None,
    kind: str = "galaxies",
    *,
    count: int | None = None,
    job: Job | None = None,
) -> Path:
    """Build the demo in an empty folder, by default a temporary one, and return that folder.

    A folder that already holds this demo is left as it is, with any labels given since.
    """
    if kind not in SIMULATORS:
        raise SettingError(f"there is no '{kind}' demo; choose from {', '.join(SIMULATORS)}")
    if folder is None:
        folder = Path(tempfile.mkdtemp(prefix="astroclf-")) / f"simulated-{kind}"
    folder = Path(folder)
    if Project.exists(folder):
        with Project.open(folder) as project:
            if read_setting(project.database, "demo") == kind:
                return folder
    if folder.is_dir() and any(folder.iterdir()):
        raise ProjectError(folder, "is not empty; give the demo a new folder")
    project = Project.create(folder, SIMULATORS[kind].shares)
    with filling(folder), project:
        _fill(project, kind, count or SIMULATORS[kind].objects, job or Job())
    return folder


def _fill(project: Project, kind: str, count: int, job: Job) -> None:
    data = project.folder / "simulated"
    simulate_survey(kind, data, count, 0, job)
    import_files(project, data / "objects", job=job)
    join_table(project, data / "labels.csv", job=job)
    train(project, job=job)
    predict(project, job=job)
    project.bookmark = {"query": {"queue": Queue.LIKELY_WRONG}}
    write_setting(project.database, "demo", kind)
