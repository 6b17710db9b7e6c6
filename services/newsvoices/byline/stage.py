"""The byline service."""

from collections.abc import Mapping, Sequence

from newsvoices.byline.authors import author_of, is_given_author
from newsvoices.byline.claims import gather_claims
from newsvoices.byline.posts import PostAuthors
from newsvoices.byline.ranker import Ranker
from newsvoices.schemas.articles import Article, Author
from newsvoices.schemas.bylines import BylineCandidate
from newsvoices.schemas.events import BylinedArticle, ExtractedArticle
from newsvoices.settings import Settings


class Byliner:
    """Finds who wrote each article, and who took part below it."""

    def __init__(self, settings: Settings) -> None:
        self._ranker = Ranker(settings.models)
        self.post_authors = PostAuthors(settings)

    @property
    def models(self) -> Mapping[str, str]:
        """The version of each model that it runs."""
        return {"byline": self._ranker.version, "posts": self.post_authors.version}

    def process(self, events: Sequence[ExtractedArticle], /) -> list[BylinedArticle]:
        """Each article with its authors."""
        return [
            BylinedArticle(
                capture=event.capture,
                article=event.article,
                authors=self.authors(event.article, event.candidates),
                discussion=self.post_authors.discussion(event.records, event.capture.article_id),
                models={**event.models, **self.models},
            )
            for event in events
        ]

    def authors(self, article: Article, candidates: Sequence[BylineCandidate]) -> tuple[Author, ...]:
        """The authors, in the page's order; none for an unsigned article."""
        if any(candidate.origin == "given" for candidate in candidates):
            claims = [
                claim for claim in gather_claims(article, candidates) if any(map(is_given_author, claim.mentions))
            ]
        else:
            claims = self._ranker.authors(article, candidates)
        return tuple(author_of(claim, article.lang) for claim in claims)
