"""What the extractor tells the byline service about the possible authors of an article."""

from newsvoices.schemas.base import Frozen


class BylineCandidate(Frozen):
    """A text that may name the authors."""

    text: str
    origin: str
