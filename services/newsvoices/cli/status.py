"""`status` and `expire`: what the store and the topics hold."""

import json
from typing import Annotated, Literal

import typer

from newsvoices.cli.options import Db, load_settings

app = typer.Typer()


@app.command()
def status(
    kafka: Annotated[
        bool | None,
        typer.Option(help="Ask Kafka what waits in its topics.", show_default="when NEWSVOICES_KAFKA_BROKERS is set"),
    ] = None,
    format: Annotated[Literal["table", "json"], typer.Option(help="The form of the output.")] = "table",
    db: Db = None,
) -> None:
    """Show what waits at each stage, and its dead letters."""
    from newsvoices.runtime.status import read_status
    from newsvoices.store.database import open_store

    settings = load_settings(db=db)
    kafka = "kafka_brokers" in settings.model_fields_set if kafka is None else kafka
    stages = read_status(open_store(settings.db, create=False), settings, kafka=kafka)
    if format == "json":
        print(json.dumps({name: stage._asdict() for name, stage in stages.items()}))
        return
    print(f"{'Stage':<12}{'Waiting':>10}{'Dead letters':>14}")
    for name, (waiting, letters) in stages.items():
        print(f"{name:<12}{'-' if waiting is None else f'{waiting:,}':>10}{letters:>14,}")


@app.command()
def expire(db: Db = None) -> None:
    """Drop raw pages older than NEWSVOICES_RETENTION_DAYS. Runs, imports and the aggregator do this by themselves."""
    from newsvoices.store import retention
    from newsvoices.store.database import open_store

    settings = load_settings(db=db)
    pages = retention.expire(open_store(settings.db, create=False), settings.retention_days)
    print(f"Raw pages expired: {pages:,}")
