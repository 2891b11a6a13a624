"""Commands that train, apply and score models."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

import astroclf_core as engine
from astroclf_core.cli.console import figure, print_json, print_table, progress_bar
from astroclf_core.cli.options import (
    AsJson,
    Device,
    ProjectFolder,
    RunChoice,
    Scheduler,
    Where,
    assigned,
)
from astroclf_core.domain.runs import Run, end_confusions, model_rows, swept
from astroclf_core.jobs import duration

_RUN_FIGURES = ("run", "accuracy", "macro-F1", "parameters", "time")


def train(
    folder: ProjectFolder,
    recipe: Annotated[str | None, typer.Option(help="See `astroclf recipes`.")] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting.")
    ] = None,
    where: Where = "",
    group: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Objects that share a value stay in one fold."),
    ] = None,
    split: Annotated[
        str | None, typer.Option(help="5-fold, holdout-20, reversed-19, time-5 or the like.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same run.")] = 0,
    device: Device = "auto",
    scheduler: Scheduler = None,
    sweep: Annotated[
        str | None, typer.Option(metavar="KEY=A,B,...", help="A run for each value of a setting.")
    ] = None,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Only say how long it would take.")
    ] = False,
) -> None:
    """Train on the current labels."""
    settings = assigned("--set", assignments)
    choices: dict[str, Any] = {
        "where": where,
        "group": group,
        "split": split,
        "seed": seed,
        "device": device,
    }
    with engine.Project.open(folder) as project, progress_bar() as job:
        if estimate:
            seconds = engine.estimate_training(project, recipe, settings, job=job, **choices)
            print(f"About {duration(seconds)}." if seconds else "Only image networks are timed.")
        elif sweep:
            name, values = swept(sweep)
            done = engine.sweep(
                project, name, values, recipe, settings, scheduler=scheduler, job=job, **choices
            )
            print_table(
                (name, *_RUN_FIGURES),
                ([v, *_figures(run)] for v, run in zip(values, done, strict=True)),
            )
        else:
            run = engine.train(project, recipe, settings, scheduler=scheduler, job=job, **choices)
            pinned = project.pinned_run_id
            print(
                run.describe() + (f" Run {pinned} is pinned, and stays current." if pinned else "")
            )


def _figures(run: Run) -> list[Any]:
    assert run.scores is not None
    return [
        run.id,
        run.scores["accuracy"],
        run.scores["macro_f1"],
        run.parameters,
        duration(run.seconds or 0),
    ]


def predict(
    folder: ProjectFolder,
    model: Annotated[
        str | None, typer.Option(metavar="RUN_OR_FILE", help="By default, the current run.")
    ] = None,
    where: Where = "",
    device: Device = "auto",
    scheduler: Scheduler = None,
) -> None:
    """Put a model's predictions into the catalogue."""
    with engine.Project.open(folder) as project, progress_bar() as job:
        chosen = int(model) if model and model.isdecimal() else model
        report = engine.predict(
            project, chosen, where=where, device=device, scheduler=scheduler, job=job
        )
    print(report.describe())


def evaluate(
    folder: ProjectFolder,
    model: RunChoice = None,
    as_json: AsJson = False,
) -> None:
    """Show a run's held-out scores."""
    with engine.Project.open(folder) as project:
        run, scores = project.run(model), engine.evaluate(project, model)
    if as_json:
        print_json({"run": run.id, **scores})
        return
    print(run.describe())
    print_table(
        ("class", "precision", "recall", "F1", "AUC", "avg. precision", "objects"),
        ([name, *values.values()] for name, values in scores["per_class"].items()),
    )
    print_table(
        ("label \\ predicted", *scores["classes"]),
        ([name, *row] for name, row in zip(scores["classes"], scores["confusion"], strict=True)),
    )
    if scores["members"] or scores["training"]:
        print_table(("F1 of", "on", *scores["classes"], "macro-F1"), model_rows(scores))
    if scores["ends"]:
        print(end_confusions(scores))
    if scores["by_age"]:
        print_table(
            ("days since detection", "accuracy", "macro-F1", "objects"),
            (
                [age, s["accuracy"], s["macro_f1"], s["objects"]]
                for age, s in scores["by_age"].items()
            ),
        )
    print("Macro-F1 by fold:", *(figure(fold["macro_f1"]) for fold in scores["folds"]))


def runs(
    folder: ProjectFolder,
    pin: Annotated[int | None, typer.Option(metavar="RUN", help="Keep this run current.")] = None,
    unpin: Annotated[bool, typer.Option("--unpin", help="Follow the newest run again.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the runs, or pin one."""
    with engine.Project.open(folder) as project:
        if pin is not None or unpin:
            project.pin(pin)
        found, current = project.runs(), project.current_run_id
    if as_json:
        print_json([{**asdict(run), "started": run.started.isoformat()} for run in found])
        return
    for run in found:
        print("*" if run.id == current else " ", run.describe())


def recipes(as_json: AsJson = False) -> None:
    """List the recipes and their settings."""
    from astroclf_core.recipes.registry import RECIPES

    if as_json:
        print_json({name: recipe.settings.model_json_schema() for name, recipe in RECIPES.items()})
        return
    for recipe in RECIPES.values():
        print(f"{recipe.name} ({recipe.kind.plural}): {recipe.summary}")
        for name, setting in recipe.settings.model_json_schema()["properties"].items():
            assignment = f"{name}={setting['default']}"
            print(f"    {assignment:<28} {setting['description']}")
