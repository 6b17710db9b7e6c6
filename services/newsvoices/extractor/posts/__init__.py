"""Finds the comments, forum posts and reviews of a page, and the fields that may name their authors."""

from dataclasses import dataclass

from lxml.html import HtmlElement

from newsvoices.extractor.posts.alignment import Alignment
from newsvoices.extractor.posts.declared import declared_posts
from newsvoices.extractor.posts.fields import find_fields
from newsvoices.extractor.posts.outline import Outline, join
from newsvoices.extractor.posts.page import Page
from newsvoices.extractor.posts.thread import find_opening, find_replies
from newsvoices.schemas.posts import PostField, PostRecords


@dataclass(frozen=True, slots=True)
class FoundPosts:
    """The posts of a page, and the elements that hold readers' words. One element may lie within another."""

    records: PostRecords | None = None
    nodes: tuple[HtmlElement, ...] = ()


def find_posts(tree: HtmlElement, url: str | None) -> FoundPosts:
    """The posts of one page. The tree is left as it is."""
    page = Page(tree, url)
    parts = page.parts_to_search()
    replies = find_replies(page, Outline(tree, parts)) if parts else None
    if replies is None:
        return FoundPosts(declared_posts(tree))
    opening = find_opening(page, replies)
    layouts = [opening, replies] if opening else [replies]
    # Away from a forum, an opening post may be the article, so it stays in the page.
    readers = layouts if page.is_forum else [replies]
    nodes = tuple(node.element for layout in readers for record in layout.records for node in record)
    return FoundPosts(_records(layouts, page), nodes)


def _records(layouts: list[Alignment], page: Page) -> PostRecords:
    texts: list[str] = []
    fields: list[PostField] = []
    for layout in layouts:
        fields += find_fields(layout, len(texts), page.link)
        texts += map(join, layout.bodies)
    return PostRecords(texts=tuple(texts), fields=tuple(fields))
