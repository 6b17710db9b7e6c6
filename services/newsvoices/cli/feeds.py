"""`feeds`: the feeds, sitemaps and home pages that the crawler follows."""

import dataclasses
import datetime as dt
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from newsvoices.cli.options import Db, load_settings
from newsvoices.cli.rows import print_rows
from newsvoices.cli.tables import print_table
from newsvoices.errors import InputError, UsageError
from newsvoices.printable import warn

if TYPE_CHECKING:
    import sqlalchemy as sa

    from newsvoices.crawler.listings import Listing

app = typer.Typer()
feeds = typer.Typer(help="Add, list, remove or check feeds, sitemaps and home pages.", no_args_is_help=True)
app.add_typer(feeds, name="feeds")


@feeds.command()
def add(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...", help="The URL of a feed, sitemap or home page, or a list of them in text, CSV or OPML."
        ),
    ],
    outlet: Annotated[str | None, typer.Option(help="The outlet's name.", show_default="its site")] = None,
    group: Annotated[str | None, typer.Option(help="A group of outlets, for reports.")] = None,
    language: Annotated[str | None, typer.Option(metavar="CODE", help="The outlet's language.")] = None,
    timezone: Annotated[str | None, typer.Option(metavar="ZONE", help="The outlet's IANA time zone.")] = None,
    db: Db = None,
) -> None:
    """Follow these sources from the next run on. Options go before what a list says.

    Adding a source again changes only the details that are given.
    """
    from newsvoices.crawler import lists
    from newsvoices.crawler.sources import add_feeds

    details = {
        "outlet": lists.label(outlet),
        "group": lists.label(group),
        "language": lists.given_language(language),
        "timezone": lists.given_timezone(timezone),
    }
    given = {name: value for name, value in details.items() if value}
    found, problems = lists.read_sources(sources)
    added = add_feeds(_open(db), (dataclasses.replace(source, **given) for source in found))
    for problem in problems:
        warn(problem)
    print(f"Added: {sum(added.values()):,}. Already there: {len(added) - sum(added.values()):,}.")
    if problems:
        raise typer.Exit(1)


@feeds.command("list")
def list_(
    format: Annotated[Literal["table", "jsonl", "opml"], typer.Option(help="The form of the output.")] = "table",
    db: Db = None,
) -> None:
    """Show each feed's health: last success, last new article, next poll and error. Times are in UTC."""
    from newsvoices.crawler.lists import Source, to_opml
    from newsvoices.store.feeds import feed_health
    from newsvoices.urls import without_password

    found = feed_health(_open(db))
    if format == "jsonl":
        for feed in found:
            print(json.dumps(feed.model_dump(mode="json")))
    elif format == "opml":
        own = (feed for feed in found if feed.found_in is None)
        sys.stdout.buffer.write(to_opml(Source(f.url, f.outlet, f.group, f.language, f.timezone) for f in own))
    elif found:
        header, rows = ("Outlet", "Status", "Last success", "Last new article", "Next poll", "URL", "Error"), []
        for feed in found:
            times = map(_minute, (feed.last_success, feed.last_new_article, feed.next_poll))
            rows.append((feed.outlet or "-", feed.status, *times, without_password(feed.url), feed.error or ""))
        print_table(header, rows, texts=len(header))
    else:
        warn("there are no feeds; add one with `newsvoices feeds add URL`")


@feeds.command()
def remove(
    sources: Annotated[list[str], typer.Argument(metavar="URL|OUTLET...", help="As `list` gives them.")],
    db: Db = None,
) -> None:
    """Stop following these sources, or every source of these outlets. Their articles stay."""
    from newsvoices.crawler.sources import remove_feeds

    print(f"Removed: {remove_feeds(_open(db), sources):,}.")


@feeds.command()
def check(
    source: Annotated[str, typer.Argument(metavar="PATH|URL", help="A feed or a sitemap.")],
    url: Annotated[str | None, typer.Option(metavar="BASE", help="The URL that a file came from.")] = None,
    format: Annotated[Literal["table", "jsonl"], typer.Option(help="The form of the output.")] = "table",
    allow_private: Annotated[
        bool, typer.Option("--allow-private", help="Allow private, loopback and link-local addresses.")
    ] = False,
) -> None:
    """Print the distinct article links of one feed or sitemap, in its order. Needs no store.

    For a sitemap index or a home page, the listings that it leads to are named on standard error.
    """
    from newsvoices.crawler.failures import FetchError
    from newsvoices.urls import absolute, without_password

    if url and not absolute(url):
        raise UsageError(f"--url {url}: not an HTTP URL")
    try:
        listing = _read(source, url, allow_private)
        if listing.kind == "home" and not listing.entries:
            raise FetchError("no_feeds")
    except FetchError as error:
        warn(f"{without_password(source)}: {error}")
        raise typer.Exit(1) from None
    entries = [(entry, entry.published or entry.updated) for entry in listing.entries]
    if listing.kind in ("index", "home"):
        warn(
            f"this {'sitemap index' if listing.kind == 'index' else 'web page'} lists no articles itself, but leads to:"
        )
        for entry in listing.entries:
            warn(entry.url, prefix="  ")
    elif format == "jsonl":
        print_rows({"url": e.url, "title": e.title or None, "date": time and time.isoformat()} for e, time in entries)
    else:
        print_table(("Date", "URL", "Title"), ((_minute(time), e.url, e.title) for e, time in entries), texts=3)


def _read(source: str, base: str | None, allow_private: bool) -> "Listing":
    from newsvoices.crawler.listings import MAX_LISTING_BYTES, parse_listing

    if "://" in source:
        from newsvoices.crawler.fetch import LISTING, fetch

        answer = fetch(source, load_settings(allow_private=allow_private or None), LISTING)
        return parse_listing(answer.content, base or answer.url)
    try:
        with Path(source).open("rb") as file:
            return parse_listing(file.read(MAX_LISTING_BYTES + 1), base)
    except OSError as error:
        raise InputError(f"{source}: cannot be read ({error.strerror})") from None


def _open(db: str | None) -> "sa.Engine":
    from newsvoices.store.database import open_store

    return open_store(load_settings(db=db).db)


def _minute(moment: dt.datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M}" if moment else "-"
