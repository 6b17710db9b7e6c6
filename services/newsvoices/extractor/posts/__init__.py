"""Finds the comments, forum posts and reviews of a page."""

from dataclasses import dataclass

from lxml.html import HtmlElement

from newsvoices.schemas.posts import Post, PostRecords


@dataclass(frozen=True, slots=True)
class FoundPosts:
    """The posts of a page, and the elements that hold readers' words."""

    records: PostRecords | None = None
    nodes: tuple[HtmlElement, ...] = ()


def find_posts(tree: HtmlElement, url: str | None) -> FoundPosts:
    """The posts that a page declares with schema.org markup. The tree is left as it is."""
    nodes = tuple(tree.xpath("//*[contains(@itemtype, 'schema.org/Comment')]"))
    posts = tuple(
        Post(
            author=node.xpath("normalize-space(.//*[@itemprop='author'])") or None,
            text=node.xpath("normalize-space(.//*[@itemprop='text'])"),
        )
        for node in nodes
    )
    return FoundPosts(PostRecords(posts=posts) if posts else None, nodes)
