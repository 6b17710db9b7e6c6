"""Every text on a page that may name the authors. The byline service decides among them."""

from lxml.html import HtmlElement

from newsvoices.schemas.articles import Article
from newsvoices.schemas.bylines import BylineCandidate


def find_candidates(tree: HtmlElement, url: str | None, article: Article) -> tuple[BylineCandidate, ...]:
    """The candidates of a whole, unpruned page. The tree is not changed."""
    tags = (tag for tag in tree.iter("meta") if tag.get("name") == "author")
    return tuple(BylineCandidate(text=text, origin="meta") for tag in tags if (text := tag.get("content")))


def given_candidate(text: str) -> BylineCandidate:
    """The byline of an imported text, which needs cleaning but no choosing."""
    return BylineCandidate(text=text, origin="given")
