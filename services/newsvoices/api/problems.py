"""Every refusal is one sentence: JSON under `/api`, and a page elsewhere."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa
import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from newsvoices.api.dashboard.render import render
from newsvoices.errors import NotFound, UsageError
from newsvoices.indicators.queries import TokenNeeded, cause_of

log = structlog.get_logger(__name__)


class Problem(BaseModel):
    """Why a request was refused."""

    detail: str


PROBLEMS: dict[int | str, dict[str, Any]] = {
    401: {"model": Problem, "description": "The token is needed, or is wrong."},
    422: {"model": Problem, "description": "A parameter or the body cannot be used."},
    "4XX": {
        "model": Problem,
        "description": "Unknown host (400), another site (403), not found (404), too large (413).",
    },
    503: {"model": Problem, "description": "The store does not answer."},
}


def handle_problems(app: FastAPI) -> None:
    """Turns the errors that users can cause or mend into answers."""

    @app.exception_handler(UsageError)
    def _usage(request: Request, error: UsageError) -> Response:
        if isinstance(error, TokenNeeded):
            return _refuse(request, 401, str(error), {"WWW-Authenticate": "Bearer"})
        return _refuse(request, 404 if isinstance(error, NotFound) else 422, str(error))

    @app.exception_handler(RequestValidationError)
    def _invalid(request: Request, error: RequestValidationError) -> Response:
        return _refuse(request, 422, _describe(error.errors()[0]))

    @app.exception_handler(HTTPException)
    def _http(request: Request, error: HTTPException) -> Response:
        return _refuse(request, error.status_code, error.detail, error.headers)

    @app.exception_handler(sa.exc.OperationalError)
    @app.exception_handler(sa.exc.TimeoutError)
    def _outage(request: Request, error: Exception) -> Response:
        log.warning("the store cannot be used", cause=str(getattr(error, "orig", error)))
        return _refuse(
            request, 503, "the store cannot be used just now; the server's log has the cause", {"Retry-After": "5"}
        )


def _describe(fault: Mapping[str, Any]) -> str:
    source, *place = fault["loc"]
    name = ".".join(part for part in place if isinstance(part, str))
    return f"{name or source}: {cause_of(fault)}".removeprefix("query: ")


def _refuse(request: Request, status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    detail = detail.encode(errors="backslashreplace").decode()
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"detail": detail}, status, headers)
    response = render(request, "signin.html" if status == 401 else "problem.html", status, detail=detail)
    response.headers.update(headers or {})
    return response
