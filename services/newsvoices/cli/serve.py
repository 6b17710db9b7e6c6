"""`newsvoices serve`."""

from typing import Annotated

import typer

from newsvoices.cli.options import Db, load_settings

app = typer.Typer()


@app.command()
def serve(
    db: Db = None,
    port: Annotated[int | None, typer.Option(help="The port; 0 takes a free one.", show_default="8000")] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")] = None,
) -> None:
    """Serve the dashboard and the REST API, until Ctrl-C."""
    import signal
    import threading

    from newsvoices.api import server
    from newsvoices.store.database import open_store
    from newsvoices.telemetry import configure_logging

    settings = load_settings(db=db, port=port, host=host)
    configure_logging(settings.log_format)
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with server.serve(open_store(settings.db), settings):
        stop.wait()
