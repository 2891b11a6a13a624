"""A run's held-out scores."""

from astroclf_core.domain.errors import ProjectError
from astroclf_core.domain.runs import Evaluation
from astroclf_core.project import Project


def evaluate(project: Project, run: int | None = None) -> Evaluation:
    """Scores against the labels that the run was given.

    Later corrections do not count until the next run: a reviewer corrects where the model
    disagrees, so scoring the same predictions against the new labels could only flatter it.
    """
    found = project.run(run)
    if found.scores is None:
        origin = f"run {found.id} was trained in another project ({found.imported_from})"
        raise ProjectError(project.folder, f"{origin}, so it has no held-out scores here")
    return found.scores
