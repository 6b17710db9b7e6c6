"""From a figure to its articles, quotes and people. Also the draft check, which marks a text in the same way."""

from typing import Annotated

import fastapi
from fastapi import APIRouter, Form, Request, Response

from newsvoices import languages
from newsvoices.api.context import Store, context_of
from newsvoices.api.dashboard.marks import marked_paragraphs
from newsvoices.api.dashboard.render import render
from newsvoices.api.drafts import MAX_DRAFT_CHARACTERS, Draft
from newsvoices.api.params import ArticleId, ArticlesParams, narrow
from newsvoices.errors import UsageError
from newsvoices.indicators import evidence
from newsvoices.indicators.queries import Counted, Paging, Query, Selection, parse
from newsvoices.indicators.report import choices, report

router = APIRouter()

_MOST_QUOTED = 30


@router.get("/articles")
def articles_page(request: Request, engine: Store, filters: Annotated[ArticlesParams, fastapi.Query()]) -> Response:
    query = narrow(Query, filters)
    return render(
        request,
        "articles.html",
        filters=filters,
        choices=choices(engine),
        total=report(engine, query, trusted=True),
        page=evidence.articles(engine, query, narrow(Paging, filters)),
    )


@router.get("/articles/{article_id}")
def article_page(
    request: Request, engine: Store, article_id: ArticleId, filters: Annotated[Counted, fastapi.Query()]
) -> Response:
    article = evidence.article(engine, article_id, filters.rule)
    paragraphs = marked_paragraphs(article.text, article.quotes)
    return render(request, "article.html", filters=filters, article=article, paragraphs=paragraphs)


@router.get("/people")
def people_page(request: Request, engine: Store, filters: Annotated[Counted, fastapi.Query()]) -> Response:
    quoted = evidence.most_quoted(engine, narrow(Selection, filters), _MOST_QUOTED)
    return render(request, "people.html", filters=filters, choices=choices(engine), quoted=quoted)


@router.get("/draft")
def draft_page(request: Request) -> Response:
    return _draft_page(request)


@router.post("/draft")
def checked_draft_page(
    request: Request, text: Annotated[str, Form()] = "", lang: Annotated[str, Form()] = ""
) -> Response:
    text = text.replace("\r\n", "\n")
    try:
        if len(text) > MAX_DRAFT_CHARACTERS:
            raise UsageError(f"the draft has {len(text):,} characters, and the limit is {MAX_DRAFT_CHARACTERS:,}")
        checked = context_of(request).drafts.check(parse(Draft, text=text, lang=lang))
    except UsageError as error:  # The page keeps the text, which may be the writer's only copy.
        return _draft_page(request, 422, text=text, lang=lang, detail=str(error))
    return _draft_page(
        request, text=text, lang=lang, checked=checked, paragraphs=marked_paragraphs(text, checked.quotes)
    )


def _draft_page(request: Request, status: int = 200, **values: object) -> Response:
    empty = {"text": "", "lang": "", "detail": None, "checked": None}
    return render(request, "draft.html", status, languages=list(languages.tables("sentences")), **empty | values)
