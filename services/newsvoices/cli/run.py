"""`run`, `import` and `demo`: the whole pipeline in one command."""

import contextlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from newsvoices.cli.options import Db, load_settings
from newsvoices.printable import warn

if TYPE_CHECKING:
    from collections.abc import Sequence

    import sqlalchemy as sa

    from newsvoices.settings import Settings

app = typer.Typer()

INTERRUPTED = 130
Host = Annotated[str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")]
Port = Annotated[int | None, typer.Option(help="The port to listen on.", show_default="8000")]
Workers = Annotated[int | None, typer.Option(help="Child processes.", show_default="one for each core")]


@app.command()
def run(
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="SOURCE...", help="The URL of a feed, sitemap or home page, or a file that lists them."),
    ] = None,
    once: Annotated[
        bool, typer.Option("--once", help="Read each feed once, and stop when its pages are done.")
    ] = False,
    allow_private: Annotated[
        bool, typer.Option("--allow-private", help="Allow private, loopback and link-local addresses.")
    ] = False,
    host_delay: Annotated[
        float | None, typer.Option(metavar="S", help="Seconds between two requests to one host.", show_default="2")
    ] = None,
    workers: Workers = None,
    host: Host = None,
    port: Port = None,
    db: Db = None,
) -> None:
    """Follow these sources and the stored feeds, and count their articles.

    Without --once it keeps polling, and serves the dashboard. It can be stopped at any moment: the next run
    finishes the work.
    """
    from newsvoices.store.database import open_store
    from newsvoices.store.lock import hold

    settings = load_settings(
        db=db, allow_private=allow_private or None, host_delay=host_delay, workers=workers, host=host, port=port
    )
    engine = open_store(settings.db)
    with hold(engine), _dashboard(engine, settings, wanted=not once):
        _crawl(engine, settings, sources or (), once=once)


@app.command("import")
def import_(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="WARC files, saved pages, CSV, JSON Lines, or folders.")
    ],
    outlet: Annotated[str | None, typer.Option(help="The outlet of texts and pages that name none.")] = None,
    language: Annotated[str | None, typer.Option(metavar="CODE", help="The language of the texts.")] = None,
    timezone: Annotated[str | None, typer.Option(metavar="ZONE", help="The outlet's IANA time zone.")] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=HEADER",
            help="Which column holds text, title, url, outlet, date, authors, language or section. May be repeated.",
        ),
    ] = None,
    date_order: Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="How to read 03/04/2025.")] = None,
    queue_only: Annotated[
        bool, typer.Option("--queue-only", help="Leave the pages for the Kafka services, or for a later run.")
    ] = False,
    workers: Workers = None,
    db: Db = None,
) -> None:
    """Count the articles in files that you already have.

    An import can be stopped and run again, and counts nothing twice. When a run or the Kafka services are
    using the store, the pages are left for them to process.
    """
    from newsvoices.crawler.imports import ImportOptions
    from newsvoices.runtime.local import LocalRun
    from newsvoices.runtime.sources import Import
    from newsvoices.store.database import open_store
    from newsvoices.store.lock import StoreBusy, hold

    settings = load_settings(db=db, workers=workers)
    options = ImportOptions(
        outlet=outlet, language=language, timezone=timezone, columns=column or (), date_order=date_order
    )
    engine = open_store(settings.db)
    source = Import(engine, paths, options)
    with contextlib.ExitStack() as stack:
        try:
            if not queue_only:
                stack.enter_context(hold(engine))
        except StoreBusy:
            warn("the store is in use by a run or by the Kafka services, which will process these pages")
            queue_only = True
        summary = LocalRun(engine, settings, source).run(process=not queue_only)
    print(summary)
    if summary.stopped or source.summary.problems:
        raise typer.Exit(INTERRUPTED if summary.stopped else 1)


@app.command()
def demo(
    once: Annotated[bool, typer.Option("--once", help="Stop after the report, without the dashboard.")] = False,
    outlets_only: Annotated[
        bool,
        typer.Option("--outlets-only", help="Only serve the outlets, on --host and --port, and print their feeds."),
    ] = False,
    host: Host = None,
    port: Port = None,
) -> None:
    """Crawl invented outlets on this machine, print a report and serve the dashboard.

    It needs no network, and uses a temporary store of its own.
    """
    import asyncio
    import tempfile

    from newsvoices.cli.report import print_report
    from newsvoices.crawler.lists import Source
    from newsvoices.crawler.sources import add_feeds
    from newsvoices.demo import NOTICE
    from newsvoices.demo.server import serve_outlets
    from newsvoices.runtime.tasks import until_signal
    from newsvoices.store.database import open_store

    settings = load_settings(host=host, port=port, allow_private=True, host_delay=0)
    warn(NOTICE, prefix="")
    if outlets_only:
        with serve_outlets(settings.host, settings.port) as feeds:
            print(*(f"{url}\t{name}" for url, name in feeds.items()), sep="\n", flush=True)
            asyncio.run(until_signal())
        return
    with tempfile.TemporaryDirectory(prefix="newsvoices-demo-") as folder, serve_outlets() as feeds:
        settings = settings.model_copy(update={"db": str(Path(folder, "demo.db")), "proxy": None})
        engine = open_store(settings.db)
        with _dashboard(engine, settings, wanted=not once, notice=NOTICE):
            add_feeds(engine, [Source(url, outlet=name) for url, name in feeds.items()])
            _crawl(engine, settings, (), once=True)
            print()
            print_report(engine)
            if not once:
                sys.stdout.flush()
                warn("The dashboard is at the link above. Press Ctrl-C to end the demo.", prefix="")
                asyncio.run(until_signal())


def _crawl(engine: "sa.Engine", settings: "Settings", sources: "Sequence[str]", *, once: bool) -> None:
    from newsvoices.runtime.local import LocalRun
    from newsvoices.runtime.sources import Crawl

    crawl = Crawl(engine, settings, once=once)
    for problem in crawl.crawler.add_sources(sources):
        warn(problem)
    summary = LocalRun(engine, settings, crawl).run()
    feeds = crawl.crawler.summary
    for url, error in feeds.feed_errors.items():
        warn(f"{url}: {error}")
    print(summary)
    if once and summary.stopped:
        raise typer.Exit(INTERRUPTED)
    if once and not feeds.source_read and (feeds.feed_errors or not summary.pages):
        warn("no source could be read" if feeds.feed_errors else "there is no feed to read; name one")
        raise typer.Exit(1)


def _dashboard(
    engine: "sa.Engine", settings: "Settings", *, wanted: bool, notice: str | None = None
) -> contextlib.AbstractContextManager[object]:
    if not wanted:
        return contextlib.nullcontext()
    from newsvoices.api.server import serve

    return serve(engine, settings, notice)
