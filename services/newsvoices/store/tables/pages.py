"""Raw pages, which are also the outbox, and dead letters."""

import sqlalchemy as sa

from newsvoices.store.tables import Instant, metadata

pages = sa.Table(
    "pages",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("article_id", sa.Text, nullable=False),
    sa.Column("captured_at", Instant, nullable=False),
    sa.Column("generation", sa.Integer, nullable=False),
    sa.Column("state", sa.Text, nullable=False),  # waiting, published or done
    sa.Column("queued_at", Instant, nullable=False),
    sa.Column("changed_at", Instant, nullable=False),
    sa.Column("event", sa.LargeBinary, nullable=False),  # A FetchedPage, as JSON.
    sa.UniqueConstraint("article_id", "captured_at", name="pages_revision"),
    sa.Index("pages_state", "state", "changed_at"),
    sqlite_autoincrement=True,
)

dead_letters = sa.Table(
    "dead_letters",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),  # A hash of the stage and the capture, so a redelivery adds nothing.
    sa.Column("article_id", sa.Text),
    sa.Column("captured_at", Instant),
    sa.Column("url", sa.Text),
    sa.Column("stage", sa.Text, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("detail", sa.Text, nullable=False),
    sa.Column("created_at", Instant, nullable=False),
    sa.Column("closed_at", Instant),  # When it was replayed or discarded.
    sa.Column("compressed", sa.LargeBinary),  # Null once it is closed or has expired.
    sa.Index("dead_letters_article", "article_id"),
)
