"""The state of the crawl: outlets, their feeds, the URLs that those listed, and whose turn it is at each host."""

import sqlalchemy as sa

from newsvoices.store.tables import Instant, metadata

outlets = sa.Table(
    "outlets",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("group", sa.Text),
)

outlet_sites = sa.Table(
    "outlet_sites",
    metadata,
    sa.Column("site", sa.Text, primary_key=True),
    sa.Column("outlet", sa.Text, primary_key=True),
)

feeds = sa.Table(
    "feeds",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),  # The hash of the address by which it was added.
    sa.Column("url", sa.Text, nullable=False),  # Follows permanent redirects.
    sa.Column("moved_to", sa.Text),  # Replaces the URL once it has been read there.
    sa.Column("source_id", sa.Text, nullable=False, index=True),  # The feed that the user added: itself or a forebear.
    sa.Column("parent_id", sa.Text, sa.ForeignKey("feeds.id", ondelete="CASCADE"), index=True),
    sa.Column("depth", sa.Integer, nullable=False, default=0),
    sa.Column("discovered", sa.Boolean, nullable=False, default=False),  # By way of a home page.
    sa.Column("kind", sa.Text),  # feed, sitemap, index or home; null until it is read.
    sa.Column("outlet", sa.Text),
    sa.Column("group", sa.Text),
    sa.Column("language", sa.Text),
    sa.Column("timezone", sa.Text),
    sa.Column("last_outlet", sa.Text),  # The outlet of its latest page.
    sa.Column("location", sa.Text, nullable=False),  # What to request next, part-way through redirects.
    sa.Column("host", sa.Text, nullable=False),  # Of the location.
    sa.Column("hops", sa.Integer, nullable=False, default=0),
    sa.Column("attempts", sa.Integer, nullable=False, default=0),  # Failures in a row.
    sa.Column("due_at", Instant, nullable=False),
    sa.Column("interval", sa.Float),  # Seconds.
    sa.Column("etag", sa.Text),
    sa.Column("last_modified", sa.Text),
    sa.Column("listed", sa.JSON),  # A checksum of each entry last seen, by a checksum of its link.
    sa.Column("polled_at", Instant),
    sa.Column("read_at", Instant),  # The last time that it was sent whole.
    sa.Column("last_success", Instant),
    sa.Column("last_new_article", Instant),
    sa.Column("pace", sa.Float),  # The usual seconds between polls that find something new.
    sa.Column("error", sa.Text),
    sa.Index("feeds_due", "host", "due_at"),
)

urls = sa.Table(
    "urls",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),  # The hash of the normalised URL.
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("feed_id", sa.Text, nullable=False),  # No foreign key: a URL stays known when its feed is removed.
    sa.Column("feed_date", sa.Date),
    sa.Column("categories", sa.JSON, nullable=False),
    sa.Column("location", sa.Text, nullable=False),
    sa.Column("host", sa.Text, nullable=False),
    sa.Column("hops", sa.Integer, nullable=False, default=0),
    sa.Column("attempts", sa.Integer, nullable=False, default=0),
    sa.Column("queued_at", Instant, nullable=False),
    sa.Column("due_at", Instant),  # Null once it is settled.
    sa.Column("deferred_at", Instant),  # When it was last put off for more than a few seconds.
    sa.Column("fetched_at", Instant),
    sa.Column("revisions", sa.Integer, nullable=False, default=0),
    sa.Column("checksum", sa.BigInteger),
    sa.Column("failure", sa.Text),
    sa.Index(
        "urls_due",
        "host",
        "due_at",
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    ),
)

hosts = sa.Table(
    "hosts",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text),  # The crawler that holds the lease.
    sa.Column("ready_at", Instant, nullable=False, index=True),  # When its delay or its lease ends.
    sa.Column("delay", sa.Float, nullable=False, default=0),  # Its own Crawl-delay.
)

robots = sa.Table(
    "robots",
    metadata,
    sa.Column("origin", sa.Text, primary_key=True),
    sa.Column("host", sa.Text, nullable=False, index=True),
    sa.Column("rules", sa.Text, nullable=False),
    sa.Column("failure", sa.Text),  # Why it could not be read, which forbids the whole origin.
    sa.Column("expires_at", Instant, nullable=False),
)

crawl_gaps = sa.Table(
    "crawl_gaps",
    metadata,
    sa.Column("feed_id", sa.Text, primary_key=True),
    sa.Column("start", Instant, primary_key=True),
    sa.Column("end", Instant, nullable=False),
    sa.Column("outlet", sa.Text, nullable=False, index=True),
)

imported = sa.Table(
    "imported",
    metadata,
    sa.Column("article_id", sa.Text, primary_key=True),
    sa.Column("captured_at", Instant, primary_key=True),  # As its file gave it.
    sa.Column("checksum", sa.BigInteger, nullable=False),
    sa.Column("changes", sa.Integer, nullable=False),  # How often it came again, but different.
)
