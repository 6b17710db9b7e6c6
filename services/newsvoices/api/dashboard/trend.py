"""The trend, as a Plotly figure: a line with its band for each series."""

import datetime as dt
import html
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from newsvoices.api.dashboard import wording
from newsvoices.indicators.answers import Row

STYLES = [
    ("#0b6b53", "solid", "circle"),
    ("#7b4fb5", "dash", "square"),
    ("#b4480f", "dot", "diamond"),
    ("#33302b", "dashdot", "triangle-up"),
]
"""Series differ in dash and marker as well as in colour."""

_INK, _GRID = "#5f5a51", "#ebe7de"
_TICK_FORMATS = {"day": "%-d %b<br>%Y", "week": "%-d %b<br>%Y", "month": "%b<br>%Y", "year": "%Y"}


def trend_figure(series: Mapping[str, Sequence[Row]], period: str, address: Callable[[Row], str]) -> dict[str, Any]:
    """A click on a point opens its row's `address`."""
    bands, lines = [], []
    for (name, rows), style in zip(series.items(), STYLES, strict=False):
        runs = _unbroken_runs(rows)
        bands += [_band(run, style[0], name) for run in runs]
        lines.append(_line([row for run in runs for row in (*run, None)], style, name, address))
    starts = {row.start for rows in series.values() for row in rows if row.start}
    ticks = {"tickvals": list(map(str, _spaced(starts))), "tickformat": _TICK_FORMATS[period]}
    parity = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 0.5, "y1": 0.5, "layer": "below"}
    layout = {
        "margin": {"l": 40, "r": 16, "t": 8, "b": 44, "pad": 6},
        "font": {"family": "Inter, system-ui, sans-serif", "size": 12, "color": _INK},
        "xaxis": {"type": "date", "showgrid": False, "fixedrange": True, **ticks},
        "yaxis": {"range": [0, 1.01], "dtick": 0.25, "tickformat": ".0%", "gridcolor": _GRID, "fixedrange": True},
        "shapes": [parity | {"line": {"color": _INK, "width": 1, "dash": "dot"}}],
        "showlegend": len(series) > 1,
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "hoverdistance": 40,
        "hoverlabel": {"bgcolor": "white", "bordercolor": _INK, "font": {"color": "#1f1d1a"}, "align": "left"},
        "template": {"layout": {"yaxis": {"zerolinecolor": _GRID}}},
    }
    return {"data": bands + lines, "layout": layout}


def _spaced(days: Collection[dt.date]) -> list[dt.date]:
    """At most five, from the last one back, and far enough apart to be read however unevenly the days lie."""
    chosen: list[dt.date] = []
    first = min(days, default=dt.date.min)
    for day in sorted(days, reverse=True):
        if not chosen or 5 * (chosen[-1] - day).days > (chosen[0] - first).days:
            chosen.append(day)
    return chosen


def _unbroken_runs(rows: Sequence[Row]) -> list[list[Row]]:
    """A line must not bridge a period that has no figure."""
    runs: list[list[Row]] = []
    for row in rows:
        if row.start and row.share_women is not None:
            if not runs or (row.start - (runs[-1][-1].end or row.start)) > dt.timedelta(1):
                runs.append([])
            runs[-1].append(row)
    return runs


def _band(run: Sequence[Row], colour: str, name: str) -> dict[str, Any]:
    return {
        "x": [str(row.start) for row in (*run, *reversed(run))],
        "y": [*(row.ci_high for row in run), *(row.ci_low for row in reversed(run))],
        "mode": "lines",
        "fill": "toself",
        "fillcolor": f"{colour}22",
        "line": {"width": 0 if len(run) > 1 else 8, "color": f"{colour}22"},
        "hoverinfo": "skip",
        "showlegend": False,
        "legendgroup": name,
    }


def _line(
    rows: Sequence[Row | None], style: tuple[str, str, str], name: str, address: Callable[[Row], str]
) -> dict[str, Any]:
    colour, dash, symbol = style
    return {
        "name": html.escape(name, quote=False),  # Plotly draws links and other tags that it finds in a name.
        "legendgroup": name,
        "x": [row and str(row.start) for row in rows],
        "y": [row and row.share_women for row in rows],
        "customdata": [row and address(row) for row in rows],
        "text": [row and _tooltip(row) for row in rows],
        "hoverinfo": "text",
        "cliponaxis": False,
        "mode": "lines+markers",
        "line": {"color": colour, "dash": dash, "width": 2},
        "marker": {
            "symbol": symbol,
            "size": 9 if len(rows) < 60 else 5,
            "color": ["white" if row and row.small_sample else colour for row in rows],
            "line": {"color": colour, "width": 2 if len(rows) < 60 else 1},
        },
    }


def _tooltip(row: Row) -> str:
    interval = f"{wording.percent(row.ci_low)} to {wording.percent(row.ci_high)}"
    lines = [wording.period(row), f"<b>{wording.percent(row.share_women)}</b> ({interval})"]
    lines.append(wording.count(row.articles, "article") + (", with a gap in crawling" if row.crawl_gap else ""))
    return "<br>".join(lines)
