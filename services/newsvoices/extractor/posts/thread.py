"""Picks the records that are a page's posts."""

from collections import Counter
from itertools import chain, islice

from newsvoices.extractor.posts.alignment import SENTENCE, Alignment
from newsvoices.extractor.posts.evidence import are_posts, is_lone_post, is_signature, may_be_posts
from newsvoices.extractor.posts.outline import Node, Outline, Run
from newsvoices.extractor.posts.page import COMMENT_MARK, Page
from newsvoices.extractor.posts.records import Record, Repeats, is_name

_MOST_LONE_TRIES = 24
_LARGEST_LONE_POST = 400
_SHORTEST_ARTICLE = 1500


def find_replies(page: Page, outline: Outline) -> Alignment | None:
    """The likeliest set of records that readers wrote, or else a lone post."""
    repeats = Repeats(outline)
    for records in repeats.proposals():
        last = records[-1]
        if may_be_posts(page, last, outline.runs[last[0].start : last[-1].end]):
            records = repeats.completed(records)
            if page.setting(last[0]) and not page.is_forum:
                # The article may be built from the same parts as the comments below it.
                records = [record for record in records if page.setting(record[0]) not in (None, "live")]
            alignment = Alignment(outline, records)
            if are_posts(page, alignment):
                return _without_strays(alignment)
    return _lone_post(page, outline, repeats.anchors)


def _lone_post(page: Page, outline: Outline, anchors: list[Node]) -> Alignment | None:
    """The least node around a name that is a post; on a forum, one that answers another, or the longest."""
    around = dict.fromkeys(node for anchor in anchors for node in islice(anchor.lineage(), 1, 8) if node.parent)
    tried = (
        node
        for node in around
        if node.end - node.start > 1
        and node.last - node.first < _LARGEST_LONE_POST
        and (COMMENT_MARK.search(node.marks) or page.is_forum)
        and any(is_signature(page, run) for run in outline.runs[node.start : node.end])
    )
    alignments = (Alignment(outline, [(node,)]) for node in islice(tried, _MOST_LONE_TRIES))
    posts = (alignment for alignment in alignments if is_lone_post(page, alignment))
    if not page.is_forum:
        return next(posts, None)
    return max(posts, key=lambda post: (find_opening(page, post) is not None, post.said(0)), default=None)


def _without_strays(alignment: Alignment) -> Alignment:
    """Leaves out what borrows the frame of a post, such as an advertisement. A post of one picture stays."""
    slots = [{alignment.slots[run.node] for run in runs} for runs in alignment.runs]
    template = {slot for slot, count in Counter(chain(*slots)).items() if count > len(slots) / 2}
    posts = [
        record
        for record, body, own in zip(alignment.records, alignment.bodies, slots, strict=True)
        if body or len(own & template) >= 0.7 * len(template)
    ]
    return alignment if len(posts) == len(slots) else Alignment(alignment.outline, posts)


def find_opening(page: Page, replies: Alignment) -> Alignment | None:
    """The post above the replies that is laid out differently, found by a name that is marked up like theirs."""
    outline, first = replies.outline, replies.records[0][0]

    def style(run: Run) -> str | None:
        if page.is_profile(run) and (page.is_forum or page.is_sign_of_readers(run)) and (link := page.link_of(run)):
            return link.pattern
        return run.node.label if page.is_forum and "." in run.node.label and is_name(run.node, outline) else None

    styles = Counter(found for runs in replies.runs[:20] for found in set(map(style, runs)) if found)
    usual = {found for found, count in styles.items() if count > min(len(replies.runs), 20) / 2}
    above = (run for run in reversed(outline.runs[: first.start]) if not run.node.quoted and run.text[0] != "@")
    for name in islice((run for run in above if style(run) in usual), 8):
        if (record := _around(name.node, first, outline)) is None:
            continue
        opening = Alignment(outline, [record])
        said = opening.said(0)
        # The head of a thread often names its starter again, whose post is then the first record.
        heading = any(run.text == name.text for run in replies.runs[0]) and not _shares_parts(opening, replies)
        if said > SENTENCE and name.index < opening.bodies[0][0].index and not heading:
            return opening if said < _SHORTEST_ARTICLE or page.is_forum else None
    return None


def _shares_parts(opening: Alignment, replies: Alignment) -> bool:
    ours, theirs = ({node.label for node in layout.slots} for layout in (opening, replies))
    return len(ours & theirs) > len(ours) / 2


def _around(name: Node, reply: Node, outline: Outline) -> Record | None:
    """The least that holds a name and a sentence, and ends before the first reply."""

    def speaks(start: int, end: int) -> bool:
        return any(
            len(run.text) > SENTENCE and not (run.node.link or run.timed or run.node.tag in ("h1", "h2"))
            for run in outline.runs[start:end]
        )

    for node in name.lineage():
        if not node.parent or node.parent.holds(reply):
            break
        if speaks(name.end, node.end):
            return (node,)
    siblings = node.parent.children if node.parent else []
    rows = [row for row in siblings if node.first <= row.first and row.last <= reply.first][:3]
    for last, row in enumerate(rows):
        if speaks(name.end, row.end):
            return tuple(rows[: last + 1])
    return None
