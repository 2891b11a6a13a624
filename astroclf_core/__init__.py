"""The astroclf engine: everything but the window. These names are its public interface.

They load on first use, so that a command imports only the libraries that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from astroclf_core.domain.errors import AstroclfError as AstroclfError
    from astroclf_core.domain.errors import Cancelled as Cancelled
    from astroclf_core.domain.labels import Flag as Flag
    from astroclf_core.domain.query import Query as Query
    from astroclf_core.domain.query import Queue as Queue
    from astroclf_core.formats.describe import inspect_file as inspect_file
    from astroclf_core.jobs import Job as Job
    from astroclf_core.project import Project as Project
    from astroclf_core.workflows.audit import audit_predictions as audit_predictions
    from astroclf_core.workflows.audit import compare_runs as compare_runs
    from astroclf_core.workflows.audit import draw_audit_sample as draw_audit_sample
    from astroclf_core.workflows.cutouts import import_cutouts as import_cutouts
    from astroclf_core.workflows.demo import build_demo as build_demo
    from astroclf_core.workflows.diagnose import compare_populations as compare_populations
    from astroclf_core.workflows.diagnose import held_out_predictions as held_out_predictions
    from astroclf_core.workflows.evaluate import evaluate as evaluate
    from astroclf_core.workflows.explain import Explainer as Explainer
    from astroclf_core.workflows.explain import preview_inputs as preview_inputs
    from astroclf_core.workflows.explore import explore as explore
    from astroclf_core.workflows.export import export as export
    from astroclf_core.workflows.ingest import import_files as import_files
    from astroclf_core.workflows.join import join_table as join_table
    from astroclf_core.workflows.merge import merge_labels as merge_labels
    from astroclf_core.workflows.predict import predict as predict
    from astroclf_core.workflows.queues import review_queue as review_queue
    from astroclf_core.workflows.queues import search as search
    from astroclf_core.workflows.recovery import list_backups as list_backups
    from astroclf_core.workflows.recovery import relink as relink
    from astroclf_core.workflows.recovery import restore_backup as restore_backup
    from astroclf_core.workflows.report import write_report as write_report
    from astroclf_core.workflows.rules import label_by_rules as label_by_rules
    from astroclf_core.workflows.samp import send_object as send_object
    from astroclf_core.workflows.samp import send_selection as send_selection
    from astroclf_core.workflows.train import estimate_training as estimate_training
    from astroclf_core.workflows.train import retrain as retrain
    from astroclf_core.workflows.train import sweep as sweep
    from astroclf_core.workflows.train import train as train
    from astroclf_core.workflows.travel import export_model as export_model
    from astroclf_core.workflows.travel import pack as pack
    from astroclf_core.workflows.watch import Watcher as Watcher

_HOMES = {
    "AstroclfError": "domain.errors",
    "Cancelled": "domain.errors",
    "Flag": "domain.labels",
    "Query": "domain.query",
    "Queue": "domain.query",
    "inspect_file": "formats.describe",
    "Job": "jobs",
    "Project": "project",
    "audit_predictions": "workflows.audit",
    "compare_runs": "workflows.audit",
    "draw_audit_sample": "workflows.audit",
    "import_cutouts": "workflows.cutouts",
    "build_demo": "workflows.demo",
    "compare_populations": "workflows.diagnose",
    "held_out_predictions": "workflows.diagnose",
    "evaluate": "workflows.evaluate",
    "Explainer": "workflows.explain",
    "preview_inputs": "workflows.explain",
    "explore": "workflows.explore",
    "export": "workflows.export",
    "import_files": "workflows.ingest",
    "join_table": "workflows.join",
    "merge_labels": "workflows.merge",
    "predict": "workflows.predict",
    "review_queue": "workflows.queues",
    "search": "workflows.queues",
    "list_backups": "workflows.recovery",
    "relink": "workflows.recovery",
    "restore_backup": "workflows.recovery",
    "write_report": "workflows.report",
    "label_by_rules": "workflows.rules",
    "send_object": "workflows.samp",
    "send_selection": "workflows.samp",
    "estimate_training": "workflows.train",
    "retrain": "workflows.train",
    "sweep": "workflows.train",
    "train": "workflows.train",
    "export_model": "workflows.travel",
    "pack": "workflows.travel",
    "Watcher": "workflows.watch",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
