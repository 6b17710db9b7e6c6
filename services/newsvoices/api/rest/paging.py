"""Long lists, a page at a time."""

from collections.abc import Sequence
from typing import Annotated, Generic, TypeVar

import fastapi
from pydantic import BaseModel

from newsvoices.indicators.queries import Paging

Item = TypeVar("Item")
PagingParams = Annotated[Paging, fastapi.Query()]


class Page(BaseModel, Generic[Item]):
    """Some items of a list, and the length of the whole list."""

    total: int
    items: list[Item]


def page_of(items: Sequence[Item], paging: Paging) -> Page[Item]:
    """The items that `paging` asks for."""
    return Page(total=len(items), items=list(items[paging.offset : paging.offset + paging.limit]))
