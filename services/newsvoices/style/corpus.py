"""Builds a cross-topic corpus by the steps of Wang and Riddell (2022)."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from newsvoices.detection import detect_language
from newsvoices.errors import UsageError
from newsvoices.style.copies import near_copies
from newsvoices.style.signatures import is_correspondent, name_key, remove_names, remove_signatures
from newsvoices.style.stories import Story
from newsvoices.style.texts import Split, Text
from newsvoices.style.topics import Origin, assign_topics

_MOST_CELLS = 30
"""Pairs of topic and region that are tried for one author's validation and test texts."""


@dataclass(frozen=True, slots=True)
class Sizes:
    """The paper's minimums. All but `stories` are in characters."""

    stories: int = 10
    author: int = 10_000
    text: int = 100
    training: int = 5_000
    held_out: int = 401


@dataclass(frozen=True, slots=True)
class Corpus:
    """Texts in their splits, and how they came about."""

    texts: list[Text]
    dropped: dict[str, int]
    """Stories by the step that dropped them, in order."""
    topics_from: Origin
    regions_apart: int
    """Authors whose validation and test texts come from known regions that their training texts do not."""

    def jsonl(self) -> bytes:
        """The same bytes for the same stories and seed, in whatever order the stories came."""
        return "".join(text.model_dump_json(exclude_none=True) + "\n" for text in self.texts).encode()


class _Sieve:
    """The stories that are left, and a count of the others."""

    def __init__(self, stories: list[Story]) -> None:
        self.stories = stories
        self.dropped: dict[str, int] = {}

    def keep(self, step: str, stories: Iterable[Story]) -> None:
        kept = list(stories)
        self.dropped[step] = self.dropped.get(step, 0) + len(self.stories) - len(kept)
        self.stories = kept
        if len({name_key(story.author) for story in kept}) < 2:
            counts = "; ".join(f"{name}: {count}" for name, count in self.dropped.items() if count or name == step)
            raise UsageError(f"fewer than two authors are left (stories dropped: {counts}); add stories")

    def by_author(self) -> list[list[Story]]:
        authors = defaultdict(list)
        for story in self.stories:
            authors[name_key(story.author)].append(story)
        return list(authors.values())


def build_corpus(stories: Sequence[Story], sizes: Sizes, seed: int = 0, lang: str | None = None) -> Corpus:
    """Keeps the stories in `lang`, or else in the commonest language, and splits each author's by topic."""
    sieve = _Sieve(sorted(stories, key=lambda s: hashlib.sha256(f"{seed}{s.model_dump_json()}".encode()).digest()))
    sieve.keep("not by one person", (story for story in sieve.stories if story.has_one_author))
    sieve.keep("by a correspondent", (s for s in sieve.stories if not is_correspondent(s.author, s.role or "", s.text)))
    found = [story.lang or detect_language(story.text) for story in sieve.stories]
    lang = lang or Counter(found).most_common(1)[0][0]
    sieve.keep("in another language", (s for s, own in zip(sieve.stories, found, strict=True) if own == lang))

    names = [name_key(own[0].author) for own in sieve.by_author() if len(own) >= sizes.stories]
    unsigned = (_unsigned(story, names) for story in sieve.stories)
    sieve.keep("too short", (story for story in unsigned if len(story.text) >= sizes.text))
    copied = near_copies([story.text for story in sieve.stories], spare_longest=True)
    sieve.keep("near-duplicate", (story for story, copy in zip(sieve.stories, copied, strict=True) if not copy))
    sieve.keep("by a possible namesake", (s for own in sieve.by_author() if not _namesakes(own) for s in own))
    sieve.keep("author has too little", (s for own in sieve.by_author() if _enough(own, sizes) for s in own))

    topics, origin = assign_topics([s.text for s in sieve.stories], [s.topic for s in sieve.stories], seed)
    sieve.stories = [s.model_copy(update={"topic": topic}) for s, topic in zip(sieve.stories, topics, strict=True)]
    divided = [(own, division) for own in sieve.by_author() if (division := _divide(own, sizes))]
    sieve.keep("author has too little on other topics", (story for own, _ in divided for story in own))
    sieve.keep("on a held-out topic or region", (story for _, division in divided for _, story in division.splits))
    texts = [
        Text(id=s.id or s.digest, split=split, author=own[0].author, topic=s.topic, lang=lang, text=s.text)
        for own, division in divided
        for split, s in division.splits
    ]
    texts.sort(key=lambda text: text.author)
    return Corpus(texts, sieve.dropped, origin, sum(division.regions_apart for _, division in divided))


def _unsigned(story: Story, names: Sequence[str]) -> Story:
    text, place = remove_signatures(story.text, story.author)
    region = name_key(story.region or place or "") or None
    return story.model_copy(update={"text": remove_names(text, names), "region": region})


def _namesakes(own: Sequence[Story]) -> bool:
    """Whether one name writes for two outlets, or from two regions on one day."""
    whereabouts = {(story.date[:10], story.region) for story in own if story.date and story.region}
    return len({story.outlet for story in own if story.outlet}) > 1 or len(dict(whereabouts)) < len(whereabouts)


def _length(stories: Iterable[Story]) -> int:
    return sum(len(story.text) for story in stories)


def _enough(own: Sequence[Story], sizes: Sizes) -> bool:
    return len(own) >= sizes.stories and _length(own) >= sizes.author


@dataclass(frozen=True, slots=True)
class _Division:
    training: list[Story]
    validation: Story
    test: Story
    regions_apart: bool

    @property
    def splits(self) -> list[tuple[Split, Story]]:
        training: list[tuple[Split, Story]] = [("train", story) for story in self.training]
        return [*training, ("validation", self.validation), ("test", self.test)]


def _divide(own: Sequence[Story], sizes: Sizes) -> _Division | None:
    """Holds out the two texts that part the regions if any can, and that cost the least training text."""
    cells = defaultdict(list)
    for story in own:
        if len(story.text) >= sizes.held_out:
            cells[story.topic, story.region].append(story)
    choices = [story for cell in sorted(cells.values(), key=len)[:_MOST_CELLS] for story in cell[:2]]
    divisions = []
    for validation, test in combinations(choices, 2):
        training = [story for story in own if story.topic not in (validation.topic, test.topic)]
        divisions.append(_Division(training, validation, test, regions_apart=False))
        if validation.region and test.region:
            elsewhere = [story for story in training if story.region not in (validation.region, test.region)]
            divisions.append(_Division(elsewhere, validation, test, regions_apart=True))
    possible = (division for division in divisions if _length(division.training) >= sizes.training)
    return max(possible, key=lambda division: (division.regions_apart, _length(division.training)), default=None)
