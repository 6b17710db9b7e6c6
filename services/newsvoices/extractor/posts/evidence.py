"""Tells readers' posts from what else repeats with a time: teasers, thread lists, live blogs, tables."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from newsvoices.extractor.posts.alignment import Alignment
from newsvoices.extractor.posts.links import Link, read_link
from newsvoices.extractor.posts.outline import Node, Run, marks_of
from newsvoices.extractor.posts.records import NAME_MARK, Record
from newsvoices.extractor.posts.wording import is_cue, split_name

_COMMENT = r"[ck]omm?ent(?!ary|ator)|iruzkin|reactie|repl(?:y|ies)"
_COMMENT_MARK = re.compile(_COMMENT + r"|org/(?:review|answer)")
_POST_MARK = re.compile(_COMMENT + r"|(?<!p)review(?!e[dr])|discussion|forum|thread(?!s)|org/answer")
_MEMBER_MARK = re.compile(r"user-?(?:name|info)|nick|poster(?!-im)|member-?(?:name|info)")
_FORUM_MARK = re.compile(r"forum|(?<![a-z-])thread(?![a-z])|viewtopic")
_LIVE_MARK = re.compile(r"(?<![a-z])(?:live(?!fyre)|lb-|directo(?!r)|minuto)|ticker|commentary|tweet")
_FORUM_HOST = re.compile(r"(?:^|\.)(?:forums?|foros?|community|discuss\w*|boards?|bbs|talk)\..+\.|forums\.|-forum\.")
_FORUM_PATH = re.compile(r"(?:^|/)(?:(?:forums?|foros?|threads?|(?:view|show)(?:topic|thread))\b(?!-)|topic/\d)")
_PROFILE = re.compile(r"(?:^|/)(?:u/|users?\b|members?\b|memberlist|profil|usuario|mitglied|membre)")
_SAMPLE = 30
_HEADINGS = frozenset({"h2", "h3", "h4"})
_CONTAINERS = ("div", "section", "ol", "ul", "li", "article", "aside", "table", "td", "dl")
_TEXTS = etree.XPath("descendant::text()", smart_strings=False)
_TEXT_BEFORE = etree.XPath("preceding::text()[not(parent::script or parent::style or parent::a)]", smart_strings=False)


class Page:
    """What a page as a whole says about its posts."""

    def __init__(self, tree: HtmlElement, url: str | None) -> None:
        self.tree = tree
        self.link = read_link(url or tree.xpath("string(head/link[@rel='canonical']/@href)"))
        self.at_forum = bool(_FORUM_HOST.search(self.link.host) or _FORUM_PATH.search(self.link.target))
        headline = next(tree.iter("h1"), None)
        self._around_headline = set() if headline is None else {headline, *headline.iterancestors()}

    def parts_to_search(self) -> list[HtmlElement]:
        """Where posts could be. Most of a news page is never read, which keeps it cheap."""
        if self.at_forum or sum(is_cue(text) for text in _TEXTS(self.tree) if len(text) < 200 and text.strip()) > 1:
            return [self.tree]
        parts: list[HtmlElement] = []
        members = 0
        for element in self.tree.iter(*_CONTAINERS):
            post, member = _read_marks(element.get("class"), element.get("id"), element.get("itemtype"))
            members += member
            if post and not (parts and parts[-1] in element.iterancestors()):
                parts.append(element)
        return [self.tree] if members > 2 else parts

    def is_forum(self, record: Record) -> bool:
        """Whether the page exists for this record's thread, so that it has no article."""
        around = (element for element in _lineage(record) if element in self._around_headline)
        return self.at_forum or any(_FORUM_MARK.search(marks_of(element)) for element in around)

    def holds_headline(self, node: Node) -> bool:
        """Whether the page's first heading lies within the node."""
        return node.element in self._around_headline

    def is_live(self, record: Record) -> bool:
        """Whether the nearest telling mark calls the record an update of a live blog."""
        return bool(_LIVE_MARK.search(self._nearest_marks(record)))

    def _nearest_marks(self, record: Record) -> str:
        """The marks of the nearest element that says what the record is. Those of the whole article do not."""
        for element in _lineage(record):
            if element in self._around_headline:
                break
            marks = marks_of(element)
            if _LIVE_MARK.search(marks) or _POST_MARK.search(marks):
                return marks
        return ""

    def link_of(self, run: Run) -> Link | None:
        """Where a run links to."""
        return read_link(run.node.link.element.get("href", ""), self.link) if run.node.link else None

    def is_profile(self, run: Run) -> bool:
        """Whether a run links to a member's page on this site."""
        link = self.link_of(run)
        return bool(link and link.host.endswith(self.link.host) and _PROFILE.search(link.target))

    def are_posts(self, alignment: Alignment) -> bool:
        """Whether readers wrote these records."""
        records = alignment.records

        def most(test: Callable[[int], object]) -> bool:
            sample = range(min(len(records), _SAMPLE))
            return sum(bool(test(position)) for position in sample) > len(sample) / 2

        marks, forum = self._nearest_marks(records[-1]), self.is_forum(records[-1])
        if not forum and any(self.holds_headline(node) for record in records for node in record):
            return False
        if max(map(alignment.said, range(len(records)))) < 20 or not most(alignment.said):
            return False
        if not most(lambda position: _may_be_signed(alignment, position)):
            return False
        cued = most(lambda position: any(self._is_readers(run) for run in alignment.runs[position]))
        if most(alignment.is_dated):
            evident = marks or forum or cued
        else:
            evident = (_COMMENT_MARK.search(marks) or (cued and (marks or forum))) and most(
                lambda position: alignment.said(position) > 20
            )
        headings = not (marks or cued)
        headlines = {self._headline(alignment, position, headings) for position in range(len(records))} - {None}
        return bool(evident) and len(headlines) <= len(records) / 2

    def may_be_lone_post(self, node: Node) -> bool:
        """Whether a node is worth asking `is_lone_post` about."""
        return bool(self.at_forum or _COMMENT_MARK.search(node.marks) or _FORUM_MARK.search(node.marks))

    def is_lone_post(self, alignment: Alignment) -> bool:
        """Whether a record without a like is a post. It could be a column, so more is asked of it."""
        (record,), (runs,), (body,) = alignment.records, alignment.runs, alignment.bodies
        header = set(runs) - set(body)
        named = any(self.is_profile(run) or _is_author(run.node) for run in header if not run.timed)
        if not named or alignment.said(0) < 15 or self.is_live(record) or not self.are_posts(alignment):
            return False
        if self.is_forum(record):
            return alignment.is_dated(0) and any(self._is_readers(run) for run in runs)
        if next(record[0].element.iter("textarea"), None) is not None:
            return False
        if not alignment.is_dated(0) and not any(
            "comment-author" in node.marks for run in header for node in islice(run.node.lineage(), 3)
        ):
            return False
        article = sum(len(text) for text in _TEXT_BEFORE(record[0].element) if len(text.strip()) > 80)
        return bool(_COMMENT_MARK.search(marks_of(record[0].element))) and article > alignment.said(0)

    def _is_readers(self, run: Run) -> bool:
        """Whether a run is something that a journalist's text does not come with."""
        return is_cue(run.text) or bool(_MEMBER_MARK.search(run.node.marks)) or self.is_profile(run)

    def _headline(self, alignment: Alignment, position: int, headings: bool) -> str | None:
        """A link to another page that is the point of a record, as in a teaser or a list of threads."""
        body, said = alignment.bodies[position], alignment.said(position)
        for run in alignment.runs[position]:
            if run.timed or run.node.quoted or not _is_phrase(run.text) or is_cue(run.text):
                continue
            if headings and run.node.tag in _HEADINGS:
                return run.text
            leads = not body or run.index <= body[0].index or len(run.text) > said
            if leads and (link := self.link_of(run)) and not link.same_page(self.link) and not self.is_profile(run):
                return run.text
        return None


def _is_phrase(text: str) -> bool:
    """Whether a text is longer than most names, also in a script without spaces."""
    return text.count(" ") > 2 or len(text.encode()) > 30


def _is_author(node: Node) -> bool:
    return any(NAME_MARK.search(each.marks) for each in islice(node.lineage(), 3))


def _may_be_signed(alignment: Alignment, position: int) -> bool:
    """Whether a record has a text that could be a name, outside its body or at an edge of it."""
    middle = set(alignment.bodies[position][1:-1])
    runs = [run for run in alignment.runs[position] if run not in middle and not is_cue(run.text)]
    return sum(bool(split_name(run.text, run.timed)[1]) for run in runs) > 1


@lru_cache(maxsize=4096)
def _read_marks(*marks: str | None) -> tuple[bool, bool]:
    """Whether an element may hold posts, and whether it describes a member."""
    text = " ".join(filter(None, marks)).lower()
    return bool(_POST_MARK.search(text)), bool(_MEMBER_MARK.search(text))


def _lineage(record: Record) -> Iterator[HtmlElement]:
    yield record[0].element
    yield from record[0].element.iterancestors()
