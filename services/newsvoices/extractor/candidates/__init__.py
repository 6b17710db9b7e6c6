"""Every text on a page that may name the authors. The byline service decides among them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lxml.html import HtmlElement

from newsvoices.extractor.candidates.metadata import metadata_candidates
from newsvoices.extractor.candidates.visible import visible_candidates
from newsvoices.schemas.articles import Article
from newsvoices.schemas.bylines import BylineCandidate

if TYPE_CHECKING:
    from newsvoices.extractor.declared import Declared
    from newsvoices.extractor.layout import Layout

_LONGEST_GIVEN = 4000


def find_candidates(tree: HtmlElement, url: str | None, article: Article) -> tuple[BylineCandidate, ...]:
    """The candidates of a whole, unpruned page. The tree is not changed."""
    return (*visible_candidates(tree, article), *metadata_candidates(tree, url))


def given_candidate(text: str) -> BylineCandidate:
    """The byline of an imported text, which needs cleaning but no choosing."""
    return BylineCandidate(text=";".join(text[:_LONGEST_GIVEN].splitlines()), origin="given")


def page_candidates(
    layout: "Layout", declared: "Declared", article: Article, headline: range, body: Sequence[int]
) -> tuple[BylineCandidate, ...]:
    """The candidates of a page, given the lines of its headline and its body."""
    return find_candidates(layout.elements[0], declared.url, article)
