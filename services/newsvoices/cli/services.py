"""`service`, `topics`, `rewind` and `migrate`: the pipeline on Kafka and PostgreSQL."""

from typing import Annotated, Literal

import typer

from newsvoices.cli.options import Db, load_settings
from newsvoices.cli.run import Host, Port

app = typer.Typer()


@app.command()
def service(
    name: Annotated[Literal["crawler", "extractor", "byline", "tagger", "aggregator"], typer.Argument(metavar="NAME")],
    host: Host = None,
    port: Port = None,
    db: Db = None,
) -> None:
    """Run one service on Kafka: crawler, extractor, byline, tagger or aggregator.

    It answers /metrics, /healthz and /readyz. SIGTERM finishes the work in hand. Only the crawler and the
    aggregator use the store.
    """
    from newsvoices.runtime.kafka.service import KafkaService
    from newsvoices.topology import SERVICES

    KafkaService(SERVICES[name], load_settings(db=db, host=host, port=port)).run()


@app.command()
def topics() -> None:
    """Create the Kafka topics, or bring their partitions, retention and size limit up to date."""
    from newsvoices.runtime.kafka.topics import Cluster, ask

    for name, partitions in ask(load_settings(), Cluster.ensure_topics).items():
        print(f"{name}: {partitions} partitions")


@app.command()
def rewind(
    name: Annotated[Literal["extractor", "byline", "tagger", "aggregator"], typer.Argument(metavar="NAME")],
) -> None:
    """Make a stopped service read its topics again from the start. Nothing is counted twice.

    After a restore of the store, rewind the aggregator to get back the results that came after the backup.
    """
    from newsvoices.runtime.kafka.topics import ask
    from newsvoices.topology import SERVICES

    events = ask(load_settings(), lambda cluster: cluster.rewind(SERVICES[name]))
    print(f"Events that wait for the {name}: {events:,}")


@app.command()
def migrate(db: Db = None) -> None:
    """Create the store's tables, or bring them up to date."""
    from newsvoices.store.database import open_store

    open_store(load_settings(db=db).db).dispose()
    print("The store is up to date.")
