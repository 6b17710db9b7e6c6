"""What every event and part of an event has in common."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Gender = Literal["F", "M", "X"]
"""X is stated as neither. An unknown gender is `None`."""

Byline = Literal["women", "men", "mixed", "other", "unknown", "none"]
"""The gender of an article's authors, taken together."""

Span = tuple[int, int]
"""Python string indices, end exclusive."""


class Frozen(BaseModel):
    """Immutable. Unknown fields are ignored, so that a newer service may add some."""

    model_config = ConfigDict(frozen=True, extra="ignore", ser_json_bytes="base64", val_json_bytes="base64")
