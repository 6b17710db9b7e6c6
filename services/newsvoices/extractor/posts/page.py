"""What a page's address and markup say about posts. The words are those of web authors, and name no site."""

import re
from collections import Counter
from functools import cached_property
from itertools import chain
from typing import Literal

from lxml import etree
from lxml.html import HtmlElement

from newsvoices.extractor.posts.links import Link, read_link
from newsvoices.extractor.posts.outline import Node, Run, marks_of
from newsvoices.extractor.posts.wording import is_cue

Setting = Literal["live", "comments", "discussion"]

COMMENT_MARK = re.compile(r"[ck]omm?ent(?!ary|ator)|iruzkin|reactie|repl(?:y|ies)|org/answer")
_POST_MARK = re.compile(COMMENT_MARK.pattern + r"|review(?<!preview)(?!e[dr])|discussion|forum|thread(?!s)|opiniones")
_MEMBER_MARK = re.compile(
    r"user-?(?:name|info)|nick(?:name)?\b|(?<![\w-])poster(?:[-_]?(?:name|info)|$| )|member-?(?:name|info)"
)
_FORUM_MARK = re.compile(r"forum|(?<![a-z-])thread(?![a-z])|viewtopic")
_LIVE_MARK = re.compile(r"(?<![a-z])(?:live(?!fyre)|lb-|directo(?!r)|minuto)|ticker|commentary|tweet")
_LIVE_BLOG_MARK = re.compile(r"live[-_]?(?:blog|ticker)")
_FORUM_HOST = re.compile(r"(?:^|\.)(?:forums?|foros?|community|discuss\w*|boards?|bbs|talk)\..+\.|forums\.|-forum\.")
_FORUM_PATH = re.compile(
    r"(?:^|/)(?:(?:forums?|foros?|threads?|(?:view|show)(?:topic|thread))\b(?!-)|(?:topic|discussion|questions)/\d)"
)
_THREAD_WORD = re.compile(r"forum|\bforo\b|thread|topic|\bdiscuss(?:ions?)?\b")
_MEMBER_PATH = re.compile(r"(?:^|/)(?:u/|users?\b|members?\b|memberlist|usuario|mitglied|membre)")
_CONTAINERS = ("div", "section", "ol", "ul", "li", "article", "aside", "table", "td", "dl")
_BUTTONS = ("a", "button", "dt")
_SHORTEST_POST = 25
_STEMS = (
    *("omment", "oment", "iruzkin", "reactie", "repl", "answer", "review", "discussion", "forum", "thread"),
    *("opiniones", "user", "nick", "poster", "member"),
)
"""Whatever `_POST_MARK` or `_MEMBER_MARK` matches holds one of these."""
_TITLE = etree.XPath("string(head/title)")
_CANONICAL = etree.XPath("string(head/link[@rel='canonical']/@href)")


class Page:
    """A tree and its address."""

    def __init__(self, tree: HtmlElement, url: str | None) -> None:
        self.tree = tree
        self.link = read_link(url or _CANONICAL(tree))
        self._at_forum = bool(_FORUM_HOST.search(self.link.host) or _FORUM_PATH.search(self.link.target))

    def parts_to_search(self) -> list[HtmlElement]:
        """Where posts could be. Most of a news page is never read, which keeps it cheap."""
        named = f"{self.link.host}/{self.link.target} {_TITLE(self.tree)}".lower()
        if self._at_forum or _THREAD_WORD.search(named):
            return [self.tree]
        buttons = Counter([element.text for element in self.tree.iter(*_BUTTONS)])
        if any(is_cue(text) for text, count in buttons.items() if count > 1 and text):
            return [self.tree]
        hinted = _hinted(list(self.tree.iter(*_CONTAINERS)))
        marked = [element for element, marks in hinted.items() if _POST_MARK.search(marks)]
        if sum(bool(_MEMBER_MARK.search(marks)) for marks in hinted.values()) > 2:
            return [self.tree]
        if not any(len("".join(element.text_content().split())) > _SHORTEST_POST for element in marked):
            return []
        if self.is_forum:
            return [self.tree]
        parts, within = [], set(self._around_headline)
        for element in marked:
            if element not in within:
                parts.append(element)
                within.update(element.iter(*_CONTAINERS))
        return parts

    @cached_property
    def _around_headline(self) -> set[HtmlElement]:
        headline = next(self.tree.iter("h1"), None)
        return set() if headline is None else {headline, *headline.iterancestors()}

    def holds_headline(self, node: Node) -> bool:
        """Whether the page's first heading lies within the node."""
        return node.element in self._around_headline

    @cached_property
    def is_forum(self) -> bool:
        """Whether the page exists for a thread, so that it has no article."""
        return self._at_forum or any(_FORUM_MARK.search(marks_of(element)) for element in self._around_headline)

    def setting(self, node: Node) -> Setting | None:
        """What the nearest telling mark says a node is part of. A column's own wrapper may well say "comment"."""
        for element in chain([node.element], node.element.iterancestors()):
            marks = marks_of(element)
            if element in self._around_headline:
                if _LIVE_BLOG_MARK.search(marks):
                    return "live"
            elif _LIVE_MARK.search(marks):
                return "live"
            elif _POST_MARK.search(marks):
                return "comments" if COMMENT_MARK.search(marks) else "discussion"
        return None

    def link_of(self, run: Run) -> Link | None:
        """Where a run links to."""
        return read_link(run.node.link.element.get("href", ""), self.link) if run.node.link else None

    def is_profile(self, run: Run) -> bool:
        """Whether a run links to a person's page on this site."""
        target = self._target(run)
        return "profil" in target or bool(_MEMBER_PATH.search(target))

    def is_sign_of_readers(self, run: Run) -> bool:
        """Whether a run is something that a journalist's text does not come with. A journalist may have a profile."""
        return is_cue(run.text) or bool(_MEMBER_MARK.search(run.node.marks) or _MEMBER_PATH.search(self._target(run)))

    def _target(self, run: Run) -> str:
        link = self.link_of(run)
        return link.target if link and link.host.endswith(self.link.host) else ""


def _hinted(elements: list[HtmlElement]) -> dict[HtmlElement, str]:
    """The marks of the few elements that have a stem in any attribute. Substrings are far faster than patterns."""
    attributes = [" ".join(element.values()).lower() for element in elements]
    everything = " ".join(attributes)
    stems = [stem for stem in _STEMS if stem in everything]
    places = {place for stem in stems for place, text in enumerate(attributes) if stem in text}
    return {elements[place]: marks_of(elements[place]) for place in sorted(places)}
