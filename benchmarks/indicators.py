"""Times the dashboard's queries on a large store while articles keep arriving, beside plain SQL over the rows.

    python -m benchmarks.indicators [--articles 1000000] [--db PATH|URL]

The articles are invented. One week of 10,000 goes through the aggregator, and SQL copies it to earlier weeks.
A store that already holds articles is used as it is, so give it none that you care for.
"""

import argparse
import datetime as dt
import itertools
import multiprocessing
import random
import statistics
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from newsvoices.aggregator.writer import Aggregator
from newsvoices.indicators import evidence, exports
from newsvoices.indicators.queries import RULES, Query, Selection
from newsvoices.indicators.report import choices, compare, report
from newsvoices.settings import Settings
from newsvoices.store import summaries
from newsvoices.store.database import open_store, writing
from newsvoices.store.results import chunks
from newsvoices.store.tables.crawl import outlets
from newsvoices.store.tables.results import appearances, articles, documents, story_bands
from tests.support.articles import tagged, uncounted

WEEK = 10_000
MONDAY = dt.date(2025, 12, 22)
OUTLETS = [f"Invented {number}" for number in range(100)]
SECTIONS = ["politics", "world", "local", "business", "health", "science", "culture", "sport", "opinion"]
BATCH, WRITES = 32, 30
ARRIVALS_PER_SECOND = 32


def text(seed, words):
    rng = random.Random(seed)
    return " ".join(f"w{int(20_000 ** rng.random())}" for _ in range(words))


def invent(key):
    """A tenth of the pages are paywalled, a fifth are wire copy, and each outlet ends on its own boilerplate."""
    rng = random.Random(key)
    outlet = rng.choice(OUTLETS)
    common = {
        "outlet": outlet,
        "day": MONDAY + dt.timedelta(rng.randrange(7)),
        "lang": ("en", "es", "eu")[int(outlet[-1]) % 3],
    }
    if rng.random() < 0.1:
        return uncounted(key, **common)

    def people(most):
        numbers = [int(200_000 ** rng.random()) for _ in range(rng.randint(0, most))]
        return [(f"Person {number}", ("F", "F", "M", "M", "M", "M", None)[number % 7]) for number in numbers]

    story = f"wire {rng.randrange(400)}" if rng.random() < 0.2 else key
    body = f"{text(story, 250)}\n{text(outlet, 40)}"
    fields = {"authors": people(2), "mentioned": people(2), "section": rng.choice(SECTIONS), "title": text(key, 10)}
    return tagged(key, people(5), body=body, **fields, **common)


def arrivals(size=BATCH):
    return chunks((invent(f"{time.time_ns()} {number}") for number in itertools.count()), size)


def copy_weeks(engine, weeks):
    """Each copy gets numbers, ids, days and band keys of its own."""
    copies = sa.select(sa.literal(1).label("n")).cte(recursive=True)
    copies = copies.union_all(sa.select(copies.c.n + 1).where(copies.c.n < weeks - 1))
    n, back = copies.c.n, 7 * copies.c.n
    with writing(engine) as connection:
        size = connection.scalar(sa.select(sa.func.max(articles.c.number)))
        sqlite = connection.dialect.name == "sqlite"
        changes = {
            articles: {
                "article_id": articles.c.article_id + sa.cast(n, sa.Text),
                "day": sa.func.date(articles.c.day, sa.func.printf("-%d days", back))
                if sqlite
                else articles.c.day - back,
                "alias": articles.c.alias // 1024 * 1024 + n,
                "story": articles.c.story + size * n,
            },
            documents: {},
            appearances: {},
            story_bands: {"band": story_bands.c.band // 1024 * 1024 + n, "day": story_bands.c.day - back},
        }
        for table, changed in changes.items():
            changed["number"] = table.c.number + size * n
            rows = sa.select(*(changed.get(column.name, column) for column in table.c)).join_from(
                copies, table, sa.true()
            )
            connection.execute(table.insert().from_select(list(table.c), rows))
        summaries.recompute(connection, range(1, size * weeks + 1))
    with engine.begin() as connection:
        connection.exec_driver_sql("ANALYZE")


def print_write_costs(engine):
    """Per article, story grouping included."""
    aggregator, among = Aggregator(engine, Settings()), stored(engine)
    for size in (BATCH, 1):
        batches = list(itertools.islice(arrivals(size), WRITES))
        costs = [[spent / size for spent in timed(partial(aggregator.write, batch))] for batch in batches]
        print_row(f"Storing an article among {among:,}, {size} at a time", costs)


def ingest(db, stop, written):
    aggregator = Aggregator(open_store(db), Settings())
    for batch in arrivals():
        aggregator.write(batch)
        written.value += len(batch)
        if stop.wait(BATCH / ARRIVALS_PER_SECOND):
            return


def timed(work):
    """Milliseconds on the clock, and of this process's CPU."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)


def filters(rng):
    since = {"since": MONDAY - dt.timedelta(rng.randrange(30, 400))}
    outlet, section = {"outlet": rng.choice(OUTLETS)}, {"section": rng.choice(SECTIONS)}
    return rng.choice([{}, {}, since, outlet, section, {"group": "even", "byline": "women"}, since | outlet | section])


def queries(engine, rng):
    def ask(**query):
        query = Query(rule=rng.choice(list(RULES)), **filters(rng), **query)
        return report(engine, query, trusted=query.needs_token or rng.random() < 0.5)

    return {
        "Total and coverage": ask,
        "Trend by week": partial(ask, by="week"),
        "By outlet": partial(ask, by="outlet"),
        "By section": partial(ask, by="section"),
        "By month, each story once": partial(ask, by="month", stories="once"),
        "By week, with a word in the headline": lambda: ask(by="week", headline=text(rng.random(), 1)),
        "Two selections compared": lambda: compare(
            engine, Selection(**filters(rng)), Selection(group="odd"), trusted=True
        ),
        "A page of articles": lambda: evidence.articles(engine, Query(**filters(rng))),
        "Most quoted people": lambda: evidence.most_quoted(engine, Selection(**filters(rng))),
        "Values of the filters": partial(choices, engine),
    }


def plain_sql(engine):
    counts = (sa.func.sum(articles.c[f"sources_{gender}"]) for gender in ("women", "men", "other", "unknown"))
    with engine.connect() as connection:
        connection.execute(sa.select(articles.c.outlet, sa.func.count(), *counts).group_by(articles.c.outlet)).all()


def export_peak(engine, weeks):
    """Articles written, and the most megabytes held meanwhile."""
    query = Query(since=MONDAY - dt.timedelta(weeks=weeks - 1), group="even")
    tracemalloc.start()
    lines = sum(piece.count("\n") for piece in exports.articles(engine, query).jsonl())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return lines, peak / 1e6


def print_row(name, timings):
    cells = (
        f"{statistics.median(series):.1f} | {sorted(series)[int(0.95 * len(series))]:.1f}"
        for series in zip(*timings, strict=True)
    )
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def stored(engine):
    with engine.connect() as connection:
        return connection.scalar(sa.select(sa.func.max(articles.c.number))) or 0


def run(db, size, repeats):
    engine = open_store(db)
    print(f"| On {engine.dialect.name}, in ms | Median | p95 | Median CPU | p95 CPU |\n|---|---|---|---|---|")
    if not stored(engine):
        with engine.begin() as connection:
            groups = [{"name": name, "group": ("even", "odd")[place % 2]} for place, name in enumerate(OUTLETS)]
            connection.execute(outlets.insert(), groups)
        for batch in chunks(map(invent, map(str, range(min(size, WEEK) - WRITES * (BATCH + 1))))):
            Aggregator(engine, Settings()).write(batch)
        print_write_costs(engine)
        if size >= 2 * WEEK:
            copy_weeks(engine, size // WEEK)
    print_write_costs(engine)
    print_row("First query of a process", [timed(partial(choices, engine))])
    context = multiprocessing.get_context("spawn")
    stop, written = context.Event(), context.Value("i")
    writer = context.Process(target=ingest, args=(db, stop, written))
    writer.start()
    try:
        while not written.value and writer.is_alive():
            time.sleep(0.5)
        everything = []
        for name, query in queries(engine, random.Random(1)).items():
            timings = [timed(query) for _ in range(repeats + 1)][1:]
            print_row(name, timings)
            everything += timings
        print_row("**All of these queries**", everything)
        print_row("By outlet in plain SQL, without intervals", [timed(partial(plain_sql, engine)) for _ in range(3)])
    finally:
        stop.set()
        writer.join()
    print(f"\n{written.value:,} articles arrived meanwhile.")
    for weeks in (1, 4):
        print("Exporting {:,} articles held {:.1f} MB at most.".format(*export_peak(engine, weeks)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="?", help="Not read, since the articles are invented.")
    parser.add_argument("--articles", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=40, help="Runs of each kind of query.")
    parser.add_argument("--db", help="The store to fill; a temporary SQLite file by default.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run(options.db or str(Path(folder, "benchmark.db")), options.articles, options.repeats)


if __name__ == "__main__":
    main()
