"""The headless commands, in the order of the loop."""

import typer

from astroclf_core.cli import care_commands, data_commands, model_commands, review_commands


def build_app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for command in (
        data_commands.inspect,
        data_commands.import_,
        data_commands.label,
        data_commands.classes,
        model_commands.train,
        model_commands.predict,
        model_commands.evaluate,
        data_commands.export,
        data_commands.status,
        model_commands.runs,
        model_commands.recipes,
        review_commands.queue,
        review_commands.audit,
        review_commands.compare,
        review_commands.merge,
        review_commands.report,
        care_commands.watch,
        care_commands.weights,
        care_commands.pack,
        care_commands.relink,
        care_commands.restore,
    ):
        app.command(command.__name__.rstrip("_"))(command)
    return app
