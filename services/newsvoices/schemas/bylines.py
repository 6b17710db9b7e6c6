"""What the extractor tells the byline service about the possible authors of an article."""

from enum import IntFlag, auto
from typing import Literal

from pydantic import Field

from newsvoices.schemas.base import Frozen

Origin = Literal["given", "outlet", "hint", "json_ld", "json_ld_other", "meta", "meta_other", "script", "title", "line"]
"""`line` is visible text, `outlet` names the publisher, a `hint` holds addresses and portraits' descriptions that may
repeat a name, and the `_other` origins are the less standard places."""

Kind = Literal["person", "organisation"]


class Mark(IntFlag):
    """What the markup says of a piece of text. Events carry the bits, so new ones go last."""

    AUTHOR = auto()
    IN_AUTHOR = auto()
    BYLINE = auto()
    REL_AUTHOR = auto()
    MICRODATA = auto()
    PROFILE_LINK = auto()
    LINK = auto()
    TOPIC_LINK = auto()
    CONTACT_LINK = auto()
    NAME = auto()
    JOB = auto()
    BIO = auto()
    DETAILS = auto()
    DATE = auto()
    EMPHASIS = auto()
    HEADING = auto()
    COMMENT = auto()
    CAPTION = auto()
    TEASER = auto()
    ASIDE = auto()
    MENU = auto()
    HEADER = auto()
    FOOTER = auto()
    LIST = auto()
    QUOTE = auto()
    HIDDEN = auto()
    OTHER_ARTICLE = auto()


class Place(Frozen):
    """Where a line stands. A distance counts lines, and is negative before its landmark."""

    from_headline: int
    from_body_start: int
    from_body_end: int
    prose_between: int = Field(description="Paragraphs between the line and the headline.")
    steps_to_headline: int = Field(description="Elements from the headline up to the first that holds the line too.")
    in_body: bool
    after_picture: bool
    alike: int = Field(description="Candidate lines with the same markup, as teasers and comments have.")
    before: str = Field(description="The end of the line above.")
    after: str = Field(description="The start of the line below.")


class BylineCandidate(Frozen):
    """A text that may name the authors."""

    text: str = Field(description="A tab stands wherever an inline element starts or ends.")
    origin: Origin
    marks: tuple[int, ...] = Field((), description="The bits of `Mark` for each piece between tabs.")
    declared: Kind | None = Field(None, description="What structured data calls it.")
    place: Place | None = None
