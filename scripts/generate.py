"""Writes `schemas/` and the reference pages from the code. With --check, fails if any of them is stale."""

import inspect
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from newsvoices.api.app import openapi_document
from newsvoices.asyncapi import asyncapi
from newsvoices.cli import app
from newsvoices.settings import Settings
from newsvoices.topology import SERVICES, TOPICS

ROOT = Path(__file__).parents[1]
NOTICE = "<!-- Written by `make generated`. -->\n"


def _table(header: list[str], rows: list[list[str]]) -> str:
    cells = [[" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in (header, *rows)]
    lines = [f"| {' | '.join(row)} |" for row in cells]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def _commands(command: Any, parent: Any = None, name: str = "newsvoices") -> Iterator[str]:
    context = command.context_class(command, parent, info_name=name)
    if children := getattr(command, "commands", None):
        for child_name, child in children.items():
            yield from _commands(child, context, child_name)
        return
    yield f"## `{context.command_path} {' '.join(command.collect_usage_pieces(context))}`"
    yield inspect.cleandoc(command.help)
    records = [record for parameter in command.params if (record := parameter.get_help_record(context))]
    if records:
        yield _table(["Argument", "Meaning"], [[f"`{usage}`", meaning] for usage, meaning in records])


def commands() -> Iterator[str]:
    yield "# Commands"
    yield (
        "Results go to standard output, and progress and logs to standard error. A bad row gives a row with `id` and\n"
        "`error`, the run goes on, and the status is 1. A bad call gives one line and status 2."
    )
    yield from _commands(typer.main.get_command(app))


def settings() -> Iterator[str]:
    yield "# Settings"
    yield "Each is an environment variable. An option on the command line overrides it."
    rows = [
        [f"`NEWSVOICES_{name.upper()}`", "" if field.default is None else f"`{field.default}`", field.description or ""]
        for name, field in Settings.model_fields.items()
    ]
    yield _table(["Variable", "Default", "Meaning"], rows)


def events() -> Iterator[str]:
    yield "# Events"
    yield (
        "Each event is JSON, keyed by its article's id. Within a topic's major version fields are only added, so\n"
        "ignore those that you do not know. [AsyncAPI](../../schemas/asyncapi.json) describes the same topics."
    )
    rows = [
        [
            f"`{topic.address(Settings.model_fields['kafka_prefix'].default)}`",
            f"[{topic.event.__name__}](../../schemas/{topic.event.__name__}.json)",
            ", ".join(name for name, service in SERVICES.items() if topic in service.writes),
            ", ".join(name for name, service in SERVICES.items() if topic in service.reads),
            (topic.event.__doc__ or "").partition("\n")[0],
        ]
        for topic in TOPICS
    ]
    yield _table(["Topic", "Event", "From", "To", "Holds"], rows)


def files() -> dict[Path, str]:
    documents = {topic.event.__name__: topic.event.model_json_schema() for topic in TOPICS}
    documents |= {"asyncapi": asyncapi(), "openapi": openapi_document()}
    pages = {page.__name__: NOTICE + "\n\n".join(page()) for page in (commands, settings, events)}
    return {
        **{ROOT / f"schemas/{name}.json": json.dumps(content, indent=1) + "\n" for name, content in documents.items()},
        **{ROOT / f"docs/reference/{name}.md": text + "\n" for name, text in pages.items()},
    }


if __name__ == "__main__":
    stale = {path: text for path, text in files().items() if not path.exists() or path.read_text("utf-8") != text}
    if stale and "--check" in sys.argv:
        sys.exit(f"stale: {', '.join(str(path.relative_to(ROOT)) for path in stale)}; run `make generated`")
    for path, text in stale.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
