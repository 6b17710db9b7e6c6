"""What is kept of an event that a service could not use."""

from pydantic import Field

from newsvoices.schemas.articles import Capture
from newsvoices.schemas.base import Frozen


class DeadLetter(Frozen):
    """An input, the stage that refused it, and the cause."""

    capture: Capture | None = Field(description="Null when the input does not say which article it is.")
    stage: str
    reason: str = Field(description="A short reason such as `crashed`, never a URL or a name.")
    detail: str = ""
    compressed: bytes = Field(b"", description="The input, compressed with zlib. Empty if it is too large to send.")
