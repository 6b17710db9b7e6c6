"""Tells readers' posts from what else repeats with a time: teasers, thread lists, live blogs, product boxes."""

import re
from collections.abc import Callable
from itertools import islice

from lxml import etree

from newsvoices.extractor.posts.alignment import Alignment
from newsvoices.extractor.posts.outline import Run, join
from newsvoices.extractor.posts.page import COMMENT_MARK, Page
from newsvoices.extractor.posts.records import Record
from newsvoices.extractor.posts.wording import WORD, is_cue, split_name

_SAMPLE = 30
_FEW_WORDS = 20
_PARAGRAPH = 80
_HEADINGS = frozenset({"h2", "h3", "h4"})
_SIGNATURE_MARK = re.compile(r"author|autor|auteur|user|nick|reviewer|customer|(?<![\w-])name\b")
_COMMENTER_MARK = re.compile(r"(?:omm?ent|iruzkin)[\w-]{0,8}(?:author|autor|user|name|egile)")
_FORM_FIELDS = etree.XPath("descendant::textarea | descendant::input[contains(@name, 'name')]")
_TEXT_BEFORE = etree.XPath("preceding::text()[not(parent::script or parent::style or parent::a)]", smart_strings=False)


def may_be_posts(page: Page, record: Record, runs: list[Run]) -> bool:
    """A quick look at one record, which spares aligning most sets that are not posts."""
    if setting := page.setting(record[0]):
        return setting != "live"
    return page.is_forum or any(map(page.is_sign_of_readers, runs))


def are_posts(page: Page, alignment: Alignment) -> bool:
    """Whether readers wrote these records."""
    records, runs = alignment.records, alignment.runs
    sample = range(min(len(records), _SAMPLE))

    def most(test: Callable[[int], object]) -> bool:
        return sum(bool(test(position)) for position in sample) > len(sample) / 2

    setting, forum = page.setting(records[-1][0]), page.is_forum
    if setting == "live" or (not forum and any(page.holds_headline(node) for rows in records for node in rows)):
        return False
    if max(map(alignment.said, sample)) < _FEW_WORDS or not most(alignment.said):
        return False
    if not most(lambda position: _may_be_signed(alignment, position)):
        return False
    cued = most(lambda position: any(map(page.is_sign_of_readers, runs[position])))
    signed = most(lambda position: any(is_signature(page, run) for run in runs[position]))
    if most(alignment.is_dated):
        evident = cued or forum or setting == "comments" or (setting == "discussion" and signed)
    else:
        worded = most(lambda position: alignment.said(position) > _FEW_WORDS)
        varied = len(records) == 1 or len({join(body) for body in alignment.bodies}) > 1
        evident = worded and varied and (cued or signed) and (setting is not None or (forum and cued))
    headlines = {_headline(page, alignment, position, not (setting or cued)) for position in sample} - {None}
    return evident and len(headlines) <= len(sample) / 2


def is_lone_post(page: Page, alignment: Alignment) -> bool:
    """Whether a record without a like is a post. It could be a column or an empty form, so more is asked of it."""
    ((node,),), (runs,), (body,) = alignment.records, alignment.runs, alignment.bodies
    header = set(runs) - set(body)
    if not any(is_signature(page, run) for run in header) or not are_posts(page, alignment):
        return False
    if page.is_forum:
        return alignment.is_dated(0) and any(map(page.is_sign_of_readers, runs))
    if not COMMENT_MARK.search(node.marks) or _FORM_FIELDS(node.element):
        return False
    if not (alignment.is_dated(0) or any(_is_marked(run, _COMMENTER_MARK) for run in header)):
        return False
    article = sum(len(text) for text in _TEXT_BEFORE(node.element) if len(text.strip()) > _PARAGRAPH)
    return article > alignment.said(0)


def is_signature(page: Page, run: Run) -> bool:
    """Whether the markup or a link says that a run names a person."""
    return _is_marked(run, _SIGNATURE_MARK) or page.is_profile(run)


def _headline(page: Page, alignment: Alignment, position: int, headings: bool) -> str | None:
    """A link to another page that is the point of a record, as in a teaser; with `headings`, any title."""
    body, said = alignment.bodies[position], alignment.said(position)
    cued = any(is_cue(run.text) for run in alignment.runs[position])
    for run in alignment.runs[position]:
        if run.timed or run.node.quoted or is_cue(run.text) or not _is_phrase(run.text):
            continue
        if headings and run.node.tag in _HEADINGS:
            return run.text
        leads = len(run.text) > said or (not cued and run.index <= body[0].index)
        if leads and (link := page.link_of(run)) and not link.same_page(page.link) and not page.is_profile(run):
            return run.text
    return None


def _may_be_signed(alignment: Alignment, position: int) -> bool:
    """Whether a record has, beside its words, a text that could be a name."""
    runs, body = alignment.runs[position], alignment.bodies[position]
    inner = set(body[1:-1] if len(body) > 1 else body)
    names = (split_name(run.text, run.timed)[1] for run in runs if run not in inner and not is_cue(run.text))
    return any(name and not _is_phrase(name) for name in names)


def _is_phrase(text: str) -> bool:
    """Whether a text is longer than most names, also in a script without spaces."""
    return (text.count(" ") > 2 and len(WORD.findall(text)) > 2) or len(text) > (30 if max(text) < "\u3000" else 10)


def _is_marked(run: Run, mark: re.Pattern[str]) -> bool:
    return not run.node.quoted and any(mark.search(node.marks) for node in islice(run.node.lineage(), 3))
