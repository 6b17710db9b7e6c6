"""The extractor service."""

from collections.abc import Mapping, Sequence
from zoneinfo import ZoneInfo

from newsvoices.detection import detect_language
from newsvoices.errors import InputError
from newsvoices.extractor.candidates import given_candidate
from newsvoices.extractor.dom import UnreadablePage
from newsvoices.extractor.page import PageParser, Source
from newsvoices.schemas.articles import Article
from newsvoices.schemas.events import ExtractedArticle, FetchedPage
from newsvoices.settings import Settings
from newsvoices.stage import Outcome, Skipped


class Extractor:
    """Turns each fetched page into an article, or says why it holds none."""

    def __init__(self, settings: Settings) -> None:
        self._parser = PageParser(settings)

    @property
    def models(self) -> Mapping[str, str]:
        """The version of each model that it runs."""
        return {"body": self._parser.version}

    def process(self, events: Sequence[FetchedPage], /) -> list[Outcome[ExtractedArticle]]:
        """One outcome for each page, in order."""
        return [self._extract(event) for event in events]

    def _extract(self, event: FetchedPage) -> Outcome[ExtractedArticle]:
        if event.failure:
            return Skipped(event.failure, failed=True)
        if event.article:
            return _imported(event, event.article)
        capture = event.capture
        zone = ZoneInfo(capture.timezone) if capture.timezone else None
        try:
            page = self._parser.read(
                event.content(), Source(capture.url, capture.captured_at, event.content_type, zone, capture.feed_date)
            )
        except UnreadablePage as refusal:
            return Skipped(refusal.reason, failed=refusal.reason != "not_html")
        except InputError:
            return Skipped("too_large", failed=True)
        if page.obstacle:
            return Skipped(page.obstacle, date=page.article.date, lang=page.article.lang)
        return ExtractedArticle(
            capture=capture,
            article=page.article,
            candidates=page.candidates,
            records=page.records,
            models=dict(self.models),
        )


def _imported(event: FetchedPage, article: Article) -> Outcome[ExtractedArticle]:
    if not article.text.strip():
        return Skipped("empty", date=article.date)
    return ExtractedArticle(
        capture=event.capture,
        article=article.model_copy(update={"lang": article.lang or detect_language(article.text)}),
        candidates=(given_candidate(event.byline),) if event.byline else (),
    )
