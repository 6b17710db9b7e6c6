"""Chooses the author of each post, and hides commenters' names."""

import hmac
import secrets

from newsvoices.schemas.posts import Discussion, Post, PostRecords
from newsvoices.settings import Settings


class PostAuthors:
    """Names the author of each post."""

    version = "markup"

    def __init__(self, settings: Settings) -> None:
        key = settings.commenter_key
        self._key = key.get_secret_value().encode() if key else secrets.token_bytes(32)
        self._keep_names = settings.keep_commenter_names

    def posts(self, records: PostRecords | None) -> list[Post]:
        """Each post with its author, in the order of the page."""
        return list(records.posts) if records else []

    def discussion(self, records: PostRecords | None, article_id: str) -> Discussion:
        """The number of posts, and a keyed hash of each distinct author."""
        posts = self.posts(records)
        names = {post.author for post in posts if post.author}
        if not self._keep_names:
            names = {hmac.digest(self._key, f"{article_id}\n{name}".encode(), "sha256")[:16].hex() for name in names}
        return Discussion(posts=len(posts), commenters=tuple(sorted(names)))
