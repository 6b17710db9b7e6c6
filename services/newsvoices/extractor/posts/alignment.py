"""Aligns the trees of records from the top down, and finds the part that holds what each post says."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from newsvoices.extractor.posts.outline import Node, Outline, Run
from newsvoices.extractor.posts.records import Record, is_dated, is_name
from newsvoices.extractor.posts.wording import is_cue

_PROSE_TAGS = frozenset(
    {"p", "a", "b", "i", "u", "em", "strong", "ul", "ol", "li", "pre", "code", "sup", "sub", "h2", "h3", "h4"}
)
_USUAL = 0.6
_FIRST_BLOCKS = 12
SENTENCE = 30
"""A text of more characters is taken for prose rather than a label."""


@dataclass(slots=True, eq=False)
class Slot:
    """A place in the template from which the records were made."""

    parent: "Slot | None"
    ordinal: int = 0
    nodes: dict[int, Node] = field(default_factory=dict)
    """The node at this place, by the position of its record."""
    children: dict[tuple[str, int], "Slot"] = field(default_factory=dict)
    prose: float = 0
    """The share of a record's own words that lie here, summed over the records."""
    headers: set[int] = field(default_factory=set)
    """The records that have a time, a name or a button here."""


class Alignment:
    """Records laid over one another."""

    def __init__(self, outline: Outline, records: Sequence[Record]) -> None:
        self.outline, self.records = outline, records
        self.root = Slot(None)
        self.slots: dict[Node, Slot] = {}
        self._order = [self.root]
        self._starts = {record[0] for record in records}
        self.runs = [self._lay(position, record) for position, record in enumerate(records)]
        """The runs of each record, without those of its replies."""
        self._weigh()
        self.bodies = self._bodies(self._body_slot())
        """The runs that hold what each post says."""

    def is_dated(self, position: int) -> bool:
        """Whether a record has a posting time."""
        rows = self.records[position]
        nodes = self.outline.nodes[rows[0].first : rows[-1].last]
        return any(run.timed for run in self.runs[position]) or any(map(is_dated, nodes))

    def said(self, position: int) -> int:
        """The number of characters in a record's body, without links and times."""
        return sum(len(run.text) for run in self.bodies[position] if not run.node.link and not run.timed)

    def _lay(self, position: int, record: Record) -> list[Run]:
        own: set[Node] = set()
        stack: list[tuple[Slot, Sequence[Node]]] = [(self.root, record)]
        runs, start, replies = [], record[0].start, []
        while stack:
            parent, nodes = stack.pop()
            seen: dict[str, int] = {}
            for node in nodes:
                label = "" if parent is self.root else node.label
                ordinal = seen[label] = seen.get(label, -1) + 1
                if node in self._starts and node is not record[0]:
                    replies.append(node)
                elif node.end > node.start:
                    if (slot := parent.children.get((label, ordinal))) is None:
                        slot = parent.children[label, ordinal] = Slot(parent, ordinal)
                        self._order.append(slot)
                    slot.nodes[position], self.slots[node] = node, slot
                    own.add(node)
                    stack.append((slot, node.children))
        for reply in sorted(replies, key=lambda node: node.start):
            runs += self.outline.runs[start : reply.start]
            start = reply.end
        return [run for run in runs + self.outline.runs[start : record[-1].end] if run.node in own]

    def _weigh(self) -> None:
        repeats = Counter((self.slots[run.node], run.text) for runs in self.runs for run in runs)
        for position, runs in enumerate(self.runs):
            weights = []
            for run, following in zip(runs, [*runs[1:], None], strict=False):
                node, slot = run.node, self.slots[run.node]
                header = run.timed or is_dated(node) or is_name(node, self.outline)
                beside = len(run.text) <= SENTENCE and ((following and following.timed) or is_cue(run.text))
                if (header or beside) and not node.quoted:
                    slot.headers.add(position)
                template = header or node.link or repeats[slot, run.text] > 1
                weights.append(len(run.text) * (0.02 if template else 1 if len(run.text) > SENTENCE else 0.3))
            total = sum(weights)
            for run, weight in zip(runs, weights, strict=True):
                self.slots[run.node].prose += weight / total
        for slot in reversed(self._order):
            if slot.parent:
                slot.parent.prose += slot.prose
                slot.parent.headers |= slot.headers

    def _is_template(self, slot: Slot) -> bool:
        """Whether the site put this node in each record, rather than the post's author."""
        usual = _USUAL * len(self.records)
        if len(slot.nodes) < usual:
            return False
        node = next(iter(slot.nodes.values()))
        return not node.quoted and (node.label not in _PROSE_TAGS or len(slot.headers) >= usual)

    def _body_slot(self) -> Slot:
        slot = self.root
        while parts := [child for child in slot.children.values() if self._is_template(child)]:
            heaviest = max(parts, key=lambda child: child.prose)
            loose = slot.prose - sum(child.prose for child in parts)
            if heaviest.prose < loose or (slot.parent and self._is_paragraph(heaviest)):
                break
            slot = heaviest
        return slot

    def _is_paragraph(self, slot: Slot) -> bool:
        """Whether a node is one of the plain blocks into which an editor splits a text."""
        node = next(iter(slot.nodes.values()))
        siblings = slot.parent.children if slot.parent else {}
        if not (node.label in ("div", "span", "font") or node.tag == "p") or (node.label, 1) not in siblings:
            return False
        alike = filter(None, (siblings.get((node.label, ordinal)) for ordinal in range(_FIRST_BLOCKS)))
        return all(len(other.headers) < _USUAL * len(self.records) for other in alike)

    def _bodies(self, body: Slot) -> list[list[Run]]:
        within, stack = (
            {body},
            [child for child in body.children.values() if not self._is_template(child) or self._is_paragraph(child)],
        )
        while stack:
            within.add(slot := stack.pop())
            stack += slot.children.values()
        return [[run for run in runs if self.slots[run.node] in within] for runs in self.runs]
