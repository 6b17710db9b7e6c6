"""The log's set-up, and every metric. No label holds a URL or a name."""

import logging
import sys

import structlog
from prometheus_client import Counter, Gauge, Histogram

from newsvoices.printable import printable

FETCHES = Counter("newsvoices_fetches", "Requests made by the crawler.", ["kind", "outcome"])
OUTCOMES = Counter(
    "newsvoices_outcomes",
    "Events that a stage finished: emitted, stored, skipped, failed or dead_letter.",
    ["stage", "outcome", "reason"],
)
STAGE_SECONDS = Histogram(
    "newsvoices_stage_seconds",
    "Time that a stage spent on one batch.",
    ["stage"],
    buckets=(0.005, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120),
)
BATCH_SIZE = Histogram(
    "newsvoices_batch_size", "Events in one batch.", ["stage"], buckets=(1, 2, 4, 8, 16, 32, 64, 128, 256)
)
FETCH_TO_STORE = Histogram(
    "newsvoices_fetch_to_store_seconds",
    "Time from a page's arrival in the outbox to its stored outcome.",
    buckets=(1, 2.5, 5, 10, 30, 60, 300, 900, 3600, 4 * 3600, 24 * 3600),
)
CONSUMER_LAG = Gauge("newsvoices_consumer_lag", "Events that a service's consumer group has yet to commit.", ["stage"])
OUTBOX_PAGES = Gauge("newsvoices_outbox_pages", "Pages with no stored outcome: waiting or published.", ["state"])
DEAD_LETTERS = Gauge("newsvoices_dead_letters", "Dead letters in the store.")
CHILD_DEATHS = Counter("newsvoices_child_deaths", "Child processes that crashed or passed a limit.", ["reason"])
DEPENDENCY_UP = Gauge("newsvoices_dependency_up", "Whether the broker or the store can be used.", ["dependency"])
MODEL_INFO = Gauge("newsvoices_model_info", "1 for each loaded model.", ["stage", "model", "version", "provider"])
REQUEST_SECONDS = Histogram(
    "newsvoices_request_seconds", "Time to answer a request to the API or the dashboard.", ["route", "status"]
)


class _StandardError(logging.Handler):
    """Looks the stream up for each line, since a progress bar replaces it to keep lines above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


def configure_logging(log_format: str = "text") -> None:
    """Sends our log from INFO up, and that of libraries from WARNING up, to standard error."""
    shared: list[structlog.typing.Processor] = [
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper("iso" if log_format == "json" else "%Y-%m-%d %H:%M:%S", utc=True),
        structlog.processors.format_exc_info,
    ]
    renderer: structlog.typing.Processor = structlog.processors.JSONRenderer()
    if log_format == "text":
        # With values as their repr, no control character from outside reaches a terminal.
        shared.append(lambda _, __, entry: {**entry, "event": printable(str(entry["event"]))})
        renderer = structlog.dev.ConsoleRenderer(
            colors=False, repr_native_str=True, pad_event_to=0, exception_formatter=structlog.dev.plain_traceback
        )
    structlog.configure(
        processors=[*shared, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
    )
    handler = _StandardError()
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=shared))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("newsvoices").setLevel(logging.INFO)
