"""Comments, forum posts and reviews, before and after their authors are chosen."""

from pydantic import Field

from newsvoices.schemas.base import Frozen


class Post(Frozen):
    """One comment, forum post or review."""

    author: str | None
    text: str


class PostRecords(Frozen):
    """The repeated records of a page, with their aligned fields."""

    posts: tuple[Post, ...] = ()


class Discussion(Frozen):
    """Who took part below an article."""

    posts: int = 0
    commenters: tuple[str, ...] = Field((), description="A keyed hash of each distinct name.")
