"""The one list of services and of the topics between them. Every event is keyed by its article's id."""

from dataclasses import dataclass

from newsvoices.schemas.base import Frozen
from newsvoices.schemas.events import (
    BylinedArticle,
    ExtractedArticle,
    FetchedPage,
    TaggedArticle,
    UncountedPage,
)
from newsvoices.schemas.faults import DeadLetter

MAX_EVENT_BYTES = 16 * 2**20
"""The largest event as JSON. The largest page fits, even if it cannot be compressed."""


@dataclass(frozen=True, slots=True)
class Topic:
    """A stream of one kind of event. Within a major version, fields are only added."""

    name: str
    event: type[Frozen]
    major: int = 1

    def address(self, prefix: str) -> str:
        """Its name in Kafka."""
        return f"{prefix}.{self.name}.v{self.major}"


@dataclass(frozen=True, slots=True)
class Service:
    """A step of the pipeline. `stage` names a class that is imported only where it runs."""

    name: str
    reads: tuple[Topic, ...]
    writes: tuple[Topic, ...]
    stage: str | None = None

    def group(self, prefix: str) -> str:
        """Its consumer group in Kafka."""
        return f"{prefix}.{self.name}"


FETCHED = Topic("fetched", FetchedPage)
EXTRACTED = Topic("extracted", ExtractedArticle)
BYLINED = Topic("bylined", BylinedArticle)
TAGGED = Topic("tagged", TaggedArticle)
UNCOUNTED = Topic("uncounted", UncountedPage)
DEAD = Topic("dead-letters", DeadLetter)
TOPICS = (FETCHED, EXTRACTED, BYLINED, TAGGED, UNCOUNTED, DEAD)

CRAWLER = Service("crawler", (), (FETCHED, DEAD))
EXTRACTOR = Service("extractor", (FETCHED,), (EXTRACTED, UNCOUNTED, DEAD), "newsvoices.extractor.stage:Extractor")
BYLINE = Service("byline", (EXTRACTED,), (BYLINED, UNCOUNTED, DEAD), "newsvoices.byline.stage:Byliner")
TAGGER = Service("tagger", (BYLINED,), (TAGGED, UNCOUNTED, DEAD), "newsvoices.tagger.stage:Tagger")
AGGREGATOR = Service("aggregator", (TAGGED, UNCOUNTED, DEAD), ())
SERVICES = {service.name: service for service in (CRAWLER, EXTRACTOR, BYLINE, TAGGER, AGGREGATOR)}
STAGES = (EXTRACTOR, BYLINE, TAGGER)
CONSUMERS = (*STAGES, AGGREGATOR)
