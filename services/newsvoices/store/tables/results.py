"""Articles with their counts, what editors and auditors said of them, and the summaries that queries read."""

import enum

import sqlalchemy as sa

from newsvoices.store.tables import Instant, metadata

COUNTED_RULES = ("sources", "quotes", "words", "mentions", "authors")
GENDER_COUNTS = ("women", "men", "other", "unknown")
COUNTS = (
    *(f"{rule}_{gender}" for rule in COUNTED_RULES for gender in GENDER_COUNTS),
    *("fq_women", "fq_men", "posts", "commenters"),
)


class Standing(enum.IntEnum):
    """What became of a page. One of a higher rank is never replaced by a lower one, however new."""

    FAILED = 1
    SKIPPED = 2
    ARTICLE = 3
    ERASED = 4
    WITHDRAWN = 5
    """An article in which reprocessing found none. It ranks as the article did, so that it takes its place."""

    @property
    def rank(self) -> int:
        return Standing.ARTICLE if self is Standing.WITHDRAWN else self


def _article(name: str = "number") -> sa.Column[int]:
    return sa.Column(name, sa.Integer, sa.ForeignKey("articles.number"), primary_key=True, autoincrement=False)


articles = sa.Table(
    "articles",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),  # In order of arrival, without gaps.
    sa.Column("article_id", sa.Text, nullable=False, unique=True),
    sa.Column("standing", sa.SmallInteger, nullable=False),
    sa.Column("captured_at", Instant, nullable=False),
    sa.Column("generation", sa.Integer, nullable=False),
    sa.Column("from_text", sa.Boolean, nullable=False),  # Whether it is being reprocessed without its raw page.
    sa.Column("reason", sa.Text),  # Why its voices are not counted.
    sa.Column("url", sa.Text),
    sa.Column("outlet", sa.Text),
    sa.Column("day", sa.Date),
    sa.Column("language", sa.Text),
    sa.Column("section", sa.Text),
    sa.Column("byline", sa.Text),
    sa.Column("models", sa.Text),  # A JSON object with sorted keys.
    sa.Column("alias", sa.BigInteger, index=True),  # Shared by the addresses of one article at one outlet.
    sa.Column("twin", sa.Boolean, nullable=False),  # Whether another article with its alias counts in its place.
    sa.Column("story", sa.Integer, index=True),  # The least number among its copies, if it has any.
    sa.Column("rank", sa.Integer, nullable=False),  # A hash of its id, to break ties whatever the order of arrival.
    *(sa.Column(name, sa.Integer, nullable=False) for name in COUNTS),
    sa.Column("quoted", sa.LargeBinary, nullable=False),  # Packed: its named sources.
    sa.Column("headline", sa.LargeBinary, nullable=False),  # Packed: the words of its headline.
)

documents = sa.Table(
    "documents",
    metadata,
    _article(),
    sa.Column("signature", sa.LargeBinary),  # The MinHash of its text, unless that is too short.
    sa.Column("event", sa.LargeBinary, nullable=False),  # The TaggedArticle before corrections, as compressed JSON.
)

story_bands = sa.Table(
    "story_bands",
    metadata,
    sa.Column("band", sa.BigInteger, primary_key=True),
    sa.Column("day", sa.Integer, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sqlite_with_rowid=False,
)

appearances = sa.Table(
    "appearances",
    metadata,
    _article(),
    sa.Column("person", sa.BigInteger, primary_key=True),  # The key of a name, as tagged or as corrected.
    sa.Column("wrote", sa.Boolean, nullable=False),
    sa.Column("quoted", sa.Boolean, nullable=False),
    sa.Index("appearances_person", "person", "wrote", "quoted", "number"),
    sqlite_with_rowid=False,
)

summaries = sa.Table(
    "summaries",
    metadata,
    sa.Column("block", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("stamp", sa.BigInteger, nullable=False),  # Drawn anew whenever the block is recomputed.
    sa.Column("labels", sa.JSON, nullable=False),
    sa.Column("cells", sa.LargeBinary, nullable=False),
    sa.Column("quoted", sa.LargeBinary, nullable=False),
    sa.Column("headline", sa.LargeBinary, nullable=False),
)

corrections = sa.Table(
    "corrections",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("made_at", Instant, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("gender", sa.Text),
    sa.Column("into", sa.Text),
    sa.Column("article_id", sa.Text),
    sa.Column("outlet", sa.Text),
    sa.Column("note", sa.Text),
    sqlite_autoincrement=True,
)

undone_corrections = sa.Table(
    "undone_corrections",
    metadata,
    sa.Column("id", sa.ForeignKey("corrections.id", ondelete="CASCADE"), primary_key=True, autoincrement=False),
    sa.Column("undone_at", Instant, nullable=False),
)

erased_people = sa.Table(
    "erased_people",
    metadata,
    sa.Column("person", sa.BigInteger, primary_key=True, autoincrement=False),  # The key of a name, never the name.
    sa.Column("words", sa.Integer, nullable=False),
)

audits = sa.Table(
    "audits",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("drawn_at", Instant, nullable=False),
    sa.Column("selection", sa.JSON, nullable=False),
    sa.Column("seed", sa.BigInteger, nullable=False),
    sa.Column("newest", sa.Integer, nullable=False),  # Later articles had no chance of being drawn.
    sqlite_autoincrement=True,
)

audit_items = sa.Table(
    "audit_items",
    metadata,
    sa.Column("audit", sa.ForeignKey("audits.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("item", sa.Integer, primary_key=True),
    sa.Column("number", sa.ForeignKey("articles.number"), nullable=False),
    sa.Column("labels", sa.JSON(none_as_null=True)),  # The true sources, once it is labelled.
)
