"""What the routes of one application share."""

from dataclasses import dataclass
from typing import Annotated

import sqlalchemy as sa
from fastapi import Depends, Request

from newsvoices.api.drafts import DraftChecker
from newsvoices.settings import Settings


@dataclass(frozen=True, slots=True)
class Context:
    """`notice` is a sentence that every page shows."""

    engine: sa.Engine
    settings: Settings
    token: str
    notice: str | None
    drafts: DraftChecker


def context_of(request: Request) -> Context:
    """The context of the application that took the request."""
    context: Context = request.app.state.context
    return context


async def _store(request: Request) -> sa.Engine:
    return context_of(request).engine


Store = Annotated[sa.Engine, Depends(_store)]
