"""The stories from which a corpus is built."""

import re
from typing import Annotated, Any

from pydantic import AliasChoices, Field, field_validator

from newsvoices.schemas.articles import Author
from newsvoices.style.ngrams import UNSPACED
from newsvoices.style.texts import Language, Lowered, Passage, Trimmed

_JOINERS = re.compile(r"[,;&/|、，]|\s(?:and|y|e|i|et|und|eta)\s", re.IGNORECASE)
_FULL_NAME = re.compile(rf"\w\S*\s+\w|[{UNSPACED}]{{2}}")
_UNSPACED_PAIR = re.compile(rf"[{UNSPACED}]{{2}}\s+[{UNSPACED}]{{2}}")


class Story(Passage):
    """A published text with its byline."""

    id: str | None = None
    authors: Annotated[tuple[Author, ...], Field(validation_alias=AliasChoices("author", "authors"))]
    role: Lowered | None = None
    outlet: Lowered | None = None
    date: Trimmed | None = None
    region: Lowered | None = None
    topic: Annotated[Lowered | None, Field(validation_alias=AliasChoices("topic", "section"))] = None
    lang: Language | None = None

    @field_validator("authors", mode="before")
    @classmethod
    def _names_are_people(cls, value: Any) -> list[Any]:
        listed = value if isinstance(value, list | tuple) else [value]
        return [Author(name=each.strip(), kind="person") if isinstance(each, str) else each for each in listed]

    @property
    def author(self) -> str:
        """The name in reading order: "Doe, Jane" and "Jane Doe, Lima" are both Jane Doe."""
        first, _, rest = (part.strip() for part in self.authors[0].name.partition(","))
        return first if _FULL_NAME.search(first) else f"{rest} {first}".strip()

    @property
    def has_one_author(self) -> bool:
        """Whether the byline is one person. "Doe, Jane" is, and "Jane Doe, Li Wei" is not."""
        if len(self.authors) != 1 or self.authors[0].kind != "person" or not any(map(str.isalpha, self.author)):
            return False
        full_names = sum(bool(_FULL_NAME.search(part)) for part in _JOINERS.split(self.authors[0].name))
        return full_names < 2 and not _UNSPACED_PAIR.search(self.author)
