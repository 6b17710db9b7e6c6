"""Shows on standard error how far a local run has come: a bar on a terminal, and otherwise a line now and then."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

from newsvoices.runtime.summary import Summary

log = structlog.get_logger(__name__)

BAR_SECONDS, LINE_SECONDS = 0.5, 15


async def show_progress(look: Callable[[], Awaitable[Summary]]) -> None:
    """Runs until it is cancelled."""
    console = Console(stderr=True)
    await (_draw_bar(look, console) if console.is_interactive else _log_lines(look))


async def _draw_bar(look: Callable[[], Awaitable[Summary]], console: Console) -> None:
    columns = ("Pages", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
    with Progress(*columns, console=console, auto_refresh=False, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        while True:
            summary = await look()
            bar.update(task, completed=summary.endings.total(), total=summary.pages or None, refresh=True)
            await asyncio.sleep(BAR_SECONDS)


async def _log_lines(look: Callable[[], Awaitable[Summary]]) -> None:
    shown = {"done": 0, "waiting": 0}
    while True:
        await asyncio.sleep(LINE_SECONDS)
        summary = await look()
        now = {"done": summary.endings.total(), "waiting": summary.waiting}
        if now != shown:
            log.info("progress", **now)
        shown = now
