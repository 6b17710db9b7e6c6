"""Puts the routes together. A route is guarded by the router that it is on."""

import secrets
import time
from collections.abc import Awaitable, Callable

import sqlalchemy as sa
from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from newsvoices import __version__
from newsvoices.api import health
from newsvoices.api.access import require_known_host, require_token
from newsvoices.api.context import Context
from newsvoices.api.dashboard import audits as audit_pages
from newsvoices.api.dashboard import changes, corrections, evidence, overview, signin
from newsvoices.api.drafts import DraftChecker
from newsvoices.api.params import require_known_filters
from newsvoices.api.problems import PROBLEMS, handle_problems
from newsvoices.api.rest import audits, edits, figures, records
from newsvoices.settings import Settings
from newsvoices.telemetry import REQUEST_SECONDS

MAX_BODY_BYTES = 1_000_000

_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_DOCS_POLICY = f"{_POLICY}; script-src 'self' 'unsafe-inline'"
"""Swagger UI starts from an inline script. Its page shows no text from outside."""


def create_app(engine: sa.Engine, settings: Settings, notice: str | None = None) -> FastAPI:
    """The API and the dashboard over a store. Every page shows `notice`."""
    token = settings.token.get_secret_value() if settings.token else secrets.token_urlsafe(24)
    app = _assemble()
    app.state.context = Context(engine, settings, token, notice, DraftChecker(engine, settings))
    return app


def openapi_document() -> dict[str, object]:
    """The description of the API. It needs no store."""
    return _assemble().openapi()


def _assemble() -> FastAPI:
    app = FastAPIOffline(
        title="newsvoices",
        summary="Whose voices are heard in the news.",
        description="Aggregates are open. Names, sentences, small groups and every change need the token.",
        version=__version__,
        redoc_url=None,
        static_url="/static/docs",
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
        max_body_size=MAX_BODY_BYTES,
    )
    checked = [Depends(require_known_filters)]
    guarded = [Depends(require_token), *checked]
    api = APIRouter(prefix="/api/v1", responses=PROBLEMS)
    api.include_router(figures.router, dependencies=checked)
    for module in (records, edits, audits):
        api.include_router(module.router, dependencies=guarded)
    pages = APIRouter(include_in_schema=False)
    pages.include_router(signin.router)
    for module in (overview, changes):
        pages.include_router(module.router, dependencies=checked)
    for module in (evidence, corrections, audit_pages):
        pages.include_router(module.router, dependencies=guarded)
    for router in (api, pages):
        app.include_router(router, dependencies=[Depends(require_known_host)])
    app.include_router(health.router)
    app.mount("/static/plotly", StaticFiles(packages=[("plotly", "package_data")]))
    app.mount("/static", StaticFiles(packages=[("newsvoices.api.dashboard", "static")]))
    handle_problems(app)
    app.add_middleware(GZipMiddleware, compresslevel=1)
    app.middleware("http")(_finish)
    return app


async def _finish(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    """Times the request, and tells the browser what the answer may not do."""
    start, path = time.perf_counter(), request.scope["path"]
    response = await answer(request)
    route = getattr(request.scope.get("route"), "name", None) or "other"
    REQUEST_SECONDS.labels(route, response.status_code).observe(time.perf_counter() - start)
    response.headers.update(
        {
            "Content-Security-Policy": _DOCS_POLICY if path == "/docs" else _POLICY,
            "Cache-Control": "no-cache" if path.startswith("/static/") else "no-store",
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
        }
    )
    return response
