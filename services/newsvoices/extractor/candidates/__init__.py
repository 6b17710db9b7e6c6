"""Every text on a page that may name the authors. The byline service decides among them."""

from collections.abc import Sequence

from newsvoices.extractor.candidates.metadata import metadata_candidates
from newsvoices.extractor.candidates.visible import visible_candidates
from newsvoices.extractor.declared import Declared
from newsvoices.extractor.layout import Layout
from newsvoices.schemas.articles import Article
from newsvoices.schemas.bylines import BylineCandidate
from newsvoices.schemas.events import MAX_BYLINE_LENGTH


def page_candidates(
    layout: Layout, declared: Declared, article: Article, headline: range, body: Sequence[int]
) -> tuple[BylineCandidate, ...]:
    """The candidates of a page, given the lines of its headline and of its body."""
    return (
        *visible_candidates(layout, article.lang, headline, body),
        *metadata_candidates(layout.elements[0], declared),
    )


def given_candidate(text: str) -> BylineCandidate:
    """The byline of an imported text, which needs cleaning but no choosing."""
    return BylineCandidate(text=";".join(text[:MAX_BYLINE_LENGTH].splitlines()), origin="given")
