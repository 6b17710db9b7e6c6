"""Serves the API and the dashboard."""

import errno
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa
import uvicorn

from newsvoices.api.app import create_app
from newsvoices.errors import UsageError
from newsvoices.indicators.report import choices
from newsvoices.settings import Settings

_SHUTDOWN_SECONDS = 5


@contextmanager
def serve(engine: sa.Engine, settings: Settings, notice: str | None = None) -> Iterator[str]:
    """Serves in a thread, prints the link that signs in, and yields the dashboard's URL."""
    with _listen(settings.host, settings.port) as listener:
        app = create_app(engine, settings, notice)
        choices(engine)  # Loads the query layer's cache, which the first visitor would otherwise wait for.
        # The access log is off because addresses hold names and the token.
        config = uvicorn.Config(
            app, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=_SHUTDOWN_SECONDS
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]], name="dashboard", daemon=True)
        url = _url(listener)
        thread.start()
        if settings.token:
            print(f"Dashboard: {url}/ (sign in with NEWSVOICES_TOKEN)", file=sys.stderr, flush=True)
        else:
            print(f"Dashboard: {url}/signin?token={app.state.context.token}", file=sys.stderr, flush=True)
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise UsageError(f"port {port} is in use; stop the program that holds it, or give another --port") from None
        raise UsageError(f"cannot listen on {host}, port {port}: {error}; check NEWSVOICES_HOST and --port") from None


def _url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
