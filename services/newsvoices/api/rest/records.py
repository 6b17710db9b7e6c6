"""What stands behind the figures: articles, quotes, people and feeds. Also the draft check."""

from typing import Annotated

import fastapi
from fastapi import APIRouter, Request, Response

from newsvoices.api.context import Store, context_of
from newsvoices.api.drafts import CheckedDraft, Draft
from newsvoices.api.params import ArticleId, ArticlesParams, FileFormat, PeopleParams, narrow
from newsvoices.api.rest.downloads import FILES, download
from newsvoices.api.rest.paging import Page, PagingParams, page_of
from newsvoices.indicators import evidence, exports
from newsvoices.indicators.answers import ArticleEvidence, ArticlePage, MostQuoted
from newsvoices.indicators.queries import Counted, Paging, Query, Rule, Selection
from newsvoices.store.feeds import FeedHealth, feed_health

router = APIRouter(tags=["Evidence"])


@router.get("/articles")
def list_articles(engine: Store, params: Annotated[ArticlesParams, fastapi.Query()]) -> ArticlePage:
    """The articles behind a figure, newest first."""
    return evidence.articles(engine, narrow(Query, params), narrow(Paging, params))


@router.get("/articles/{article_id}")
def read_article(engine: Store, article_id: ArticleId, rule: Rule = "sources") -> ArticleEvidence:
    """One article's quotes, each with its speaker, their gender and the reason for it."""
    return evidence.article(engine, article_id, rule)


@router.get("/people")
def most_quoted(engine: Store, params: Annotated[PeopleParams, fastapi.Query()]) -> MostQuoted:
    """The people whom most articles quote, and how much of the total they hold."""
    return evidence.most_quoted(engine, narrow(Selection, params), params.limit)


@router.get("/exports/articles.{format}", response_class=Response, responses=FILES)
def export_articles(
    request: Request, engine: Store, format: FileFormat, params: Annotated[Counted, fastapi.Query()]
) -> Response:
    """Every article of a selection, with its counts."""
    return download(request, exports.articles(engine, narrow(Query, params)), "articles", format)


@router.get("/exports/quotes.{format}", response_class=Response, responses=FILES)
def export_quotes(
    request: Request, engine: Store, format: FileFormat, selection: Annotated[Selection, fastapi.Query()]
) -> Response:
    """Every quote of a selection, with its speaker."""
    return download(request, exports.quotes(engine, selection), "quotes", format)


@router.get("/feeds")
def list_feeds(engine: Store, paging: PagingParams) -> Page[FeedHealth]:
    """How each feed is doing. A feed's URL may hold a key, so this needs the token."""
    return page_of(feed_health(engine), paging)


@router.post("/drafts/check")
def check_draft(request: Request, draft: Draft) -> CheckedDraft:
    """The quotes, sources and people of a text. Nothing is stored."""
    return context_of(request).drafts.check(draft)
