"""Posts that a page gives in schema.org JSON-LD, as pages do whose script draws them."""

import re
from collections.abc import Iterator
from typing import Any

from lxml.html import HtmlElement

from newsvoices.extractor.json_ld import is_json_ld, unescaped, value_of
from newsvoices.extractor.layout import tidy
from newsvoices.schemas.posts import PostField, PostRecords

_POST_KEY = re.compile(r'"(?:comments?|reviews?|acceptedAnswer|suggestedAnswer)"')
_TAG = re.compile(r"<[^<>]*>")


def declared_posts(tree: HtmlElement) -> PostRecords | None:
    """Signed comments, answers and reviews. A sole review is left out, since it is most often the article."""
    posts: dict[tuple[str, str], str] = {}
    for script in tree.iter("script"):
        if is_json_ld(script) and _POST_KEY.search(script.text or ""):
            for key, item in _items(value_of(script)):
                name, text = _text(item.get("author"), "name"), _text(item, "text", "reviewBody", "description")
                if name and text and _POST_KEY.fullmatch(f'"{key}"'):
                    posts[name, text] = key
    reviewers = {name for (name, _), key in posts.items() if key.startswith("review")}
    kept = [post for post, key in posts.items() if len(reviewers) > 1 or not key.startswith("review")]
    if not kept:
        return None
    names, texts = zip(*kept, strict=True)
    return PostRecords(texts=texts, fields=(PostField(values=dict(enumerate(names)), declared=True),))


def _items(root: object) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object, in the order of the source, with the key under which it stands."""
    stack = [("", root)]
    while stack:
        key, value = stack.pop()
        if isinstance(value, dict):
            yield key, value
            stack += reversed(value.items())
        elif isinstance(value, list):
            stack += ((key, item) for item in reversed(value))


def _text(value: object, *keys: str) -> str:
    """A property's plain text. schema.org allows a string, an object or a list wherever one of them is expected."""
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = next((value[key] for key in keys if value.get(key)), None)
    return tidy(unescaped(_TAG.sub(" ", value))) if isinstance(value, str) else ""
