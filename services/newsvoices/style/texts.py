"""Texts of known authorship, and the groups in which they are held out."""

import hashlib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, ConfigDict, StringConstraints, ValidationError, field_validator
from pydantic_core import PydanticSerializationError

from newsvoices.errors import InputError, UsageError
from newsvoices.schemas.base import Frozen

Split = Literal["train", "validation", "test"]
Scores = NDArray[np.float32]
"""Texts by authors by views. A view is one way of reading a text."""
Indices = NDArray[np.intp]
Trimmed = Annotated[str, StringConstraints(strip_whitespace=True)]
Lowered = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
Language = Annotated[Lowered, AfterValidator(lambda tag: tag.replace("_", "-").partition("-")[0])]

MOST_CHARACTERS = 1_000_000
_SPLITS = {"training": "train", "dev": "validation", "val": "validation", "valid": "validation", "testing": "test"}
_RUNS = 4


class Passage(Frozen):
    """A text of any authorship."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MOST_CHARACTERS)]

    @field_validator("*")
    @classmethod
    def _composed(cls, value: object) -> object:
        return unicodedata.normalize("NFC", value) if isinstance(value, str) else value

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        """Reads a row whose keys may be in any case. A blank value is a missing one."""
        given = {key.strip().lower(): value for key, value in row.items() if value is not None and str(value).strip()}
        try:
            passage = cls.model_validate(given)
            passage.model_dump_json()
            return passage
        except PydanticSerializationError:
            raise InputError("it holds characters that are not valid Unicode; save the file as UTF-8") from None
        except ValidationError as error:
            fault = error.errors()[0]
            cause = "is missing or empty" if fault["type"] == "missing" else f"cannot be used: {fault['msg']}"
            raise InputError(f'the field "{fault["loc"][0]}" {cause}') from None

    @property
    def digest(self) -> str:
        """Identifies the text without revealing it."""
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]


class Text(Passage):
    """A text whose author is known."""

    id: str | None = None
    author: Trimmed
    topic: Lowered | None = None
    lang: Language | None = None
    split: Split | None = None

    @field_validator("split", mode="before")
    @classmethod
    def _common_spelling(cls, value: object) -> str | None:
        name = str(value).strip().lower()
        return None if value is None else _SPLITS.get(name, name)


def in_split(texts: Sequence[Text], split: Split) -> list[Text]:
    """The texts of one split, or all of them when none names a split."""
    return [text for text in texts if text.split == split] if any(text.split for text in texts) else list(texts)


def number_authors(texts: Sequence[Text]) -> tuple[tuple[str, ...], Indices]:
    """The authors in order, and each text's place among them. Refuses a set that nothing can be learnt from."""
    sizes = Counter(text.author for text in texts)
    if len(sizes) < 2:
        found = f"only {texts[0].author!r}" if texts else "none"
        raise UsageError(f"attribution needs training texts by at least two authors (found: {found})")
    if sum(size > 1 for size in sizes.values()) < 2:
        raise UsageError("at least two authors need more than one text each, so that some can be held out; add texts")
    places = {author: place for place, author in enumerate(sorted(sizes))}
    return tuple(places), np.array([places[text.author] for text in texts])


def _grouped(keyed: Iterable[tuple[int, object]]) -> list[Indices]:
    groups = defaultdict(list)
    for index, key in keyed:
        groups[key].append(index)
    return [np.array(group) for group in groups.values()]


def unseen_groups(texts: Sequence[Text]) -> list[Indices]:
    """Groups of one author's texts that differ from the rest of theirs, on which to learn how far to trust a score.

    Each is a topic. Unless most authors have several, each is a run of neighbours in the file, which is often by date.
    """
    authors = _grouped(enumerate(text.author for text in texts))
    topics = [_grouped((index, texts[index].topic) for index in own) for own in authors]
    varied = [groups for groups in topics if len(groups) > 1]
    if 2 * len(varied) > len(authors):
        return [group for groups in varied for group in groups]
    return [run for own in authors if len(own) > 1 for run in np.array_split(own, min(_RUNS, len(own)))]


def same_topic_groups(texts: Sequence[Text]) -> list[Indices]:
    """Each text, alone, whose author has another on its topic."""
    cells = _grouped((index, (text.author, text.topic)) for index, text in enumerate(texts) if text.topic)
    return [alone for cell in cells if len(cell) > 1 for alone in cell[:, None]]


def one_group_each(groups: Sequence[Indices], labels: Indices) -> Indices:
    """The texts of each author's smallest group, for a method that cannot afford to hold out every group in turn."""
    smallest = {labels[group[0]]: group for group in sorted(groups, key=len, reverse=True)}
    return np.array([index for group in smallest.values() for index in group], np.intp)
