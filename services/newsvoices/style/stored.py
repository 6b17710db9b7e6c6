"""The store's articles as stories."""

import sqlalchemy as sa

from newsvoices.errors import UsageError
from newsvoices.indicators.corrections import Corrections
from newsvoices.store import results
from newsvoices.store.tables.results import Standing, articles
from newsvoices.style.stories import Story
from newsvoices.style.texts import MOST_CHARACTERS

_NO_TOPIC = ("other", "unknown")


def stored_stories(engine: sa.Engine) -> list[Story]:
    """Every article once, with its byline as editors have corrected it."""
    wanted = sa.select(articles.c.number).where(articles.c.standing == Standing.ARTICLE, ~articles.c.twin)
    with engine.connect() as connection:
        corrections = Corrections(connection)
        stories = [
            Story(
                id=stored.row.article_id,
                text=stored.event.article.text[:MOST_CHARACTERS],
                authors=corrections.apply(stored.event).authors,
                outlet=stored.row.outlet,
                date=stored.row.day and stored.row.day.isoformat(),
                topic=None if stored.row.section in _NO_TOPIC else stored.row.section,
                lang=stored.event.article.lang,
            )
            for stored in results.load(connection, connection.scalars(wanted).all())
        ]
    if not stories:
        raise UsageError("the store holds no articles; add some with `run` or `import`, or give --jsonl")
    return stories
