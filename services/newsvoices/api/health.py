"""The routes that probes and Prometheus read."""

import sqlalchemy as sa
from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from newsvoices.api.context import Store
from newsvoices.telemetry import DEPENDENCY_UP

router = APIRouter(tags=["Operations"], default_response_class=PlainTextResponse)


@router.get("/healthz")
async def healthz() -> str:
    """Answers while the process runs."""
    return "ok"


@router.get("/readyz", responses={503: {"description": "The store does not answer."}})
def readyz(engine: Store) -> Response:
    """Answers 200 while the store does."""
    try:
        with engine.connect() as connection:
            connection.execute(sa.select(1))
    except (sa.exc.OperationalError, sa.exc.TimeoutError):
        DEPENDENCY_UP.labels("store").set(0)
        return PlainTextResponse("the store does not answer", 503)
    DEPENDENCY_UP.labels("store").set(1)
    return PlainTextResponse("ok")


@router.get("/metrics")
def metrics() -> Response:
    """This process's metrics, for Prometheus."""
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
