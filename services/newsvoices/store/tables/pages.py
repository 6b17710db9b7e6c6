"""Raw pages, which are also the outbox."""

import sqlalchemy as sa

from newsvoices.store.database import Instant, metadata

pages = sa.Table(
    "pages",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("article_id", sa.Text, nullable=False),
    sa.Column("captured_at", Instant, nullable=False),
    sa.Column("generation", sa.Integer, nullable=False),
    sa.Column("state", sa.Text, nullable=False),  # waiting, published or done
    sa.Column("changed_at", Instant, nullable=False),
    sa.Column("event", sa.LargeBinary, nullable=False),  # A FetchedPage, as JSON.
    sa.UniqueConstraint("article_id", "captured_at", name="pages_revision"),
    sa.Index("pages_state", "state", "id"),
    sqlite_autoincrement=True,
)
