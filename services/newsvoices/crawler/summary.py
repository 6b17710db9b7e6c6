"""What one run of the crawler has done so far."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class CrawlSummary:
    """Each URL that the run took on is in exactly one of `fetched`, `failed`, `duplicates` and `waiting`."""

    fetched: int = 0
    """Pages put in the outbox."""
    failed: int = 0
    """URLs given up. They too are put in the outbox, with their reason, so that they show in coverage."""
    duplicates: int = 0
    """URLs that led to an article already fetched, or whose refetch brought nothing new. Nothing is put."""
    waiting: int = 0
    """URLs still to be fetched or retried."""
    feeds_read: int = 0
    """Successful polls of feeds and sitemaps."""
    feed_errors: dict[str, str] = field(default_factory=dict)
    """Why each source's latest poll failed, by URL."""
    source_read: bool = False
    """Whether any source given to this run could be read; or any stored one, when none was given."""

    @property
    def urls(self) -> int:
        """All that the run took on."""
        return self.fetched + self.failed + self.duplicates + self.waiting
