"""Comments, forum posts and reviews, before and after their authors are chosen."""

from pydantic import Field

from newsvoices.schemas.base import Frozen


class Post(Frozen):
    """One comment, forum post or review."""

    author: str | None
    text: str


class PostField(Frozen):
    """Short texts that stand at the same place in each record. One such field holds the authors."""

    values: dict[int, str] = Field(description="The text in each record that has one, by the record's position.")
    features: dict[str, float] = Field(default_factory=dict, description="How the texts look, and where they link.")
    context: tuple[str, ...] = Field((), description="Words in and around most of them, such as `prefix:by`.")
    declared: bool = Field(False, description="Whether the page's JSON-LD gives them as the authors.")


class PostRecords(Frozen):
    """The repeated records of a page, with their aligned fields."""

    texts: tuple[str, ...] = Field((), description="What each post says, in the order of the page.")
    fields: tuple[PostField, ...] = ()


class Discussion(Frozen):
    """Who took part below an article."""

    posts: int = 0
    commenters: tuple[str, ...] = Field((), description="A keyed hash of each distinct name.")
