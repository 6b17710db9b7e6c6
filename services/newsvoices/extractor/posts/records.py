"""Proposes sets of records: repeated subtrees that each hold a posting time (MiBAT; Liu et al., 2012)."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from heapq import nlargest
from itertools import accumulate, chain, pairwise

from newsvoices.extractor.posts.outline import Node, Outline

Record = tuple[Node, ...]
"""One node, or the sibling rows over which a post is spread. A reply within it is a record of its own."""

NAME_MARK = re.compile(r"author|user|nick|poster|member|profile|name|autor|auteur|creator|reviewer|commenter")
_TIME_MARK = re.compile(r"(?<![a-z])(?:date|time(?!line)|datum|fecha)")
LONGEST_NAME = 60
_MOST_ROWS = 6
_MOST_STEPS = 14
_SHAPE_NODES = 300
_MOST_GROUPS = 300
_MOST_PROPOSALS = 40


class Repeats:
    """The nodes of an outline, grouped by the path that leads from them down to an anchor.

    An anchor is a posting time or, since some posts have none, a node that the markup calls a name.
    """

    def __init__(self, outline: Outline) -> None:
        self._nodes = outline.nodes
        self._labels = [node.label for node in outline.nodes]
        weights = (len(run.text) * (0.1 if run.node.link or run.timed else 1) for run in outline.runs)
        self._length = [0, *accumulate(weights)]
        timed = {run.node for run in outline.runs if run.timed}
        self.anchors = [
            node
            for node in outline.nodes
            if not node.quoted and (node in timed or is_dated(node) or is_name(node, outline))
        ]

    def proposals(self) -> list[list[Record]]:
        """Sets of records, the likeliest first: many records with much text in each."""
        groups: dict[tuple[str, ...], dict[Node, None]] = defaultdict(dict)
        for anchor in self.anchors:
            path: tuple[str, ...] = ()
            for node in anchor.lineage():
                path += (node.label,)
                if not node.parent or len(path) > _MOST_STEPS or node in groups[path]:
                    break
                groups[path][node] = None
        distinct = dict.fromkeys(_in_order(group) for group in groups.values() if len(group) > 1)
        repeated = dict.fromkeys(map(_grown, nlargest(_MOST_GROUPS, distinct, key=len)))
        alike = dict.fromkeys(_grown(members) for members in map(self._alike, repeated) if len(members) > 1)
        ranked = sorted(map(_with_rows, alike), key=self._weight, reverse=True)
        return ranked[:_MOST_PROPOSALS]

    def _alike(self, members: tuple[Node, ...]) -> tuple[Node, ...]:
        template = self._template(members)
        return tuple(node for node in members if len(template & self._shape(node)) >= 0.4 * len(template))

    def _weight(self, records: Sequence[Record]) -> float:
        own = {record: self._length[record[-1].end] - self._length[record[0].start] for record in records}
        enclosing: list[Record] = []
        for record in records:
            while enclosing and enclosing[-1][-1].last <= record[0].first:
                enclosing.pop()
            if enclosing:
                own[enclosing[-1]] -= own[record]
            enclosing.append(record)
        return sum(math.sqrt(max(length, 0)) for length in own.values())

    def completed(self, records: list[Record]) -> list[Record]:
        """Adds the nodes that are built like the records, but whose time is missing or laid out otherwise."""
        if any(len(record) > 1 for record in records):
            return records
        members = {record[0] for record in records}
        template = self._template(members)
        if len(template) < 4:
            return records
        model = records[0][0]
        parents = {node.parent for node in members}
        inner = {child for node in members for child in node.children}
        outer = {node for member in members for node in member.lineage()}
        members.update(
            node
            for node in self._nodes
            if node.tag == model.tag
            and (node.parent in parents or node.label == model.label != model.tag)
            and (node not in outer or node.parent in parents)
            and node not in inner
            and not node.quoted
            and len(template & self._shape(node)) >= 0.7 * len(template)
        )
        return [(node,) for node in _in_order(members)]

    def _template(self, members: Collection[Node]) -> set[str]:
        """The labels that most members hold."""
        seen = Counter(chain.from_iterable(map(self._shape, members)))
        return {label for label, count in seen.items() if count > len(members) / 2}

    def _shape(self, node: Node) -> set[str]:
        return set(self._labels[node.first + 1 : min(node.last, node.first + _SHAPE_NODES)])


def is_dated(node: Node) -> bool:
    """Whether the markup calls a node a time. A script often writes its text."""
    return node.tag == "time" or bool(_TIME_MARK.search(node.marks))


def is_name(node: Node, outline: Outline) -> bool:
    """Whether the markup calls a node a name, and its text is short enough to be one."""
    if not (0 < node.end - node.start <= 3 and NAME_MARK.search(node.marks)) or "content" in node.marks:
        return False
    return sum(len(run.text) for run in outline.runs[node.start : node.end]) <= LONGEST_NAME


def _in_order(nodes: Iterable[Node]) -> tuple[Node, ...]:
    return tuple(sorted(nodes, key=lambda node: node.first))


def _grown(members: tuple[Node, ...]) -> tuple[Node, ...]:
    """Replaces the members by their parents for as long as those are alike, and each holds no other member."""
    while True:
        parents = tuple(member.parent for member in members if member.parent)
        apart = len(parents) == len(members) and all(one.last <= other.first for one, other in pairwise(parents))
        if not apart or max(Counter(parent.label for parent in parents).values()) < 0.6 * len(parents):
            return members
        members = parents


def _with_rows(members: Sequence[Node]) -> list[Record]:
    """Joins to each member the sibling rows that nearly always follow it, or else precede it."""
    chosen = set(members)
    # None ends each parent's rows, so that no record reaches into the next parent.
    rows = [
        row
        for parent in dict.fromkeys(member.parent for member in members)
        if parent
        for row in (*parent.children, None)
        if row is None or row.end > row.start or row in chosen
    ]
    spans = [[place, place] for place, row in enumerate(rows) if row in chosen]
    if rows.count(None) > len(members) / 2:
        return [(member,) for member in members]
    for edge, step in ((1, 1), (0, -1)):
        for _ in range(_MOST_ROWS):
            free = [(span, row) for span in spans if (row := rows[span[edge] + step]) and row not in chosen]
            labels = Counter(row.label for _, row in free)
            if max(labels.values(), default=0) < 0.8 * len(spans):
                break
            for span, row in free:
                span[edge] += step
                chosen.add(row)
    records = (tuple(row for row in rows[first : last + 1] if row) for first, last in spans)
    return sorted(records, key=lambda record: record[0].first)
