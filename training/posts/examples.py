"""Turns pages into fields with labels."""

from collections.abc import Iterator
from dataclasses import dataclass

from lxml.html import HtmlElement

from newsvoices.byline.posts import identity
from newsvoices.extractor.posts import find_posts
from newsvoices.schemas.posts import Post, PostField, PostRecords
from training.posts.threads import Thread, match


@dataclass(frozen=True)
class Example:
    """A field, and whether it holds the authors."""

    site: str
    field: PostField
    is_author: bool


@dataclass(frozen=True)
class Reading:
    """What the extractor finds on a page, and the labelled post that each record is."""

    thread: Thread
    records: PostRecords
    matches: dict[int, Post]

    def is_author(self, field: PostField) -> bool | None:
        """Whether most of a field's texts are the labelled authors; None if no record of it has a label."""
        pairs = [
            (text, self.matches[position].author) for position, text in field.values.items() if position in self.matches
        ]
        right = [identity(text) == identity(author) for text, author in pairs if author]
        return sum(right) > len(right) / 2 if right else None


def read(thread: Thread, tree: HtmlElement) -> Reading:
    """Runs the extractor on a page."""
    records = find_posts(tree, thread.url).records or PostRecords()
    return Reading(thread, records, match(thread.posts, records.texts))


def shortened(thread: Thread, tree: HtmlElement) -> Iterator[Reading]:
    """The page cut to three posts and then to one, since most discussions are shorter than the labelled ones."""
    for length in (3, 1):
        found = find_posts(tree, thread.url)
        if found.records and len(found.records.texts) > length:
            rows = max(len(found.nodes) // len(found.records.texts), 1)
            for node in found.nodes[length * rows :]:
                node.drop_tree()
            yield read(thread, tree)


def labelled_examples(reading: Reading) -> Iterator[Example]:
    """Each field twice: as it is, and as on a site whose class names mean nothing."""
    for field in reading.records.fields:
        if not field.declared and (is_author := reading.is_author(field)) is not None:
            yield Example(reading.thread.site, field, is_author)
            yield Example(reading.thread.site, unmarked(field), is_author)


def unmarked(field: PostField) -> PostField:
    """The field without what its classes and ids say."""
    features = {name: value for name, value in field.features.items() if not name.startswith(("marked_", "within_"))}
    context = tuple(token for token in field.context if not token.startswith("attribute:"))
    return field.model_copy(update={"features": features, "context": context})
