"""Chooses the author of each post, and hides commenters' names."""

import hmac
import json
import secrets
import unicodedata
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from newsvoices.inference.model import find_model
from newsvoices.schemas.posts import Discussion, Post, PostField, PostRecords
from newsvoices.settings import Settings


class PostAuthors:
    """Names the author of each post by scoring the fields of its record (Liu et al., 2012)."""

    def __init__(self, settings: Settings) -> None:
        model = find_model("posts", settings.models)
        self.version = model.manifest.version
        self._inputs = model.manifest.labels
        self._threshold = model.manifest.thresholds["author"]
        self._session = model.session()
        self._tokens = json.loads(self._session.get_modelmeta().custom_metadata_map["context"])
        key = settings.commenter_key
        self._key = key.get_secret_value().encode() if key else secrets.token_bytes(32)
        self._keep_names = settings.keep_commenter_names

    def posts(self, records: PostRecords | None) -> list[Post]:
        """Each post with its author, in the order of the page."""
        if records is None:
            return []
        rows = encode(records.fields, self._inputs, self._tokens)
        scores = self._session.run(["probabilities"], {"fields": rows})[0][:, 1] if len(rows) else []
        return choose(records, scores, self._threshold)

    def discussion(self, records: PostRecords | None, article_id: str) -> Discussion:
        """The number of posts, and a keyed hash of each distinct author."""
        posts = self.posts(records)
        names = {identity(post.author): post.author for post in reversed(posts) if post.author}
        commenters = names.values() if self._keep_names else [self._hash(name, article_id) for name in names]
        return Discussion(posts=len(posts), commenters=tuple(sorted(commenters)))

    def _hash(self, name: str, article_id: str) -> str:
        """The article is part of the hash, so that nobody can be followed from one article to the next."""
        return hmac.digest(self._key, f"{article_id}\n{name}".encode(), "sha256")[:16].hex()


def identity(name: str) -> str:
    """What the spellings of one username have in common."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).lstrip("@+")


def encode(fields: Sequence[PostField], inputs: Sequence[str], tokens: Mapping[str, str]) -> NDArray[np.float32]:
    """One row for each field. `tokens` names the input that each learned context token counts towards."""
    columns = {name: column for column, name in enumerate(inputs)}
    rows = np.zeros((len(fields), len(inputs)), np.float32)
    for row, field in zip(rows, fields, strict=True):
        row[:] = [field.features.get(name, 0) for name in inputs]
        for token in field.context:
            if (name := tokens.get(token)) in columns:
                row[columns[name]] += 1
    return rows


def choose(records: PostRecords, scores: Sequence[float], threshold: float) -> list[Post]:
    """Gives each post the name from the most probable field that it has: a guest's name has a field of its own."""
    ranked = [(1 if field.declared else score, field) for score, field in zip(scores, records.fields, strict=True)]
    authors: dict[int, str] = {}
    for score, field in sorted(ranked, key=lambda pair: -pair[0]):
        if score >= threshold:
            authors = field.values | authors
    return [Post(author=authors.get(position), text=text) for position, text in enumerate(records.texts)]
