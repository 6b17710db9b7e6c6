"""Renders a page, and gives the templates their words, numbers and links."""

import datetime as dt
from typing import Any
from urllib.parse import urlencode

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel

from newsvoices.api.access import is_trusted
from newsvoices.api.context import context_of
from newsvoices.api.dashboard import wording
from newsvoices.indicators.method import mixture_with_remedy
from newsvoices.indicators.queries import RULES, Counted

_NO_FILTERS = Counted()


def link(path: str, filters: BaseModel = _NO_FILTERS, /, **changes: Any) -> str:
    """An address with the filters and the rule of `filters`, some changed. A change to None drops one."""
    kept = filters.model_dump(include=set(Counted.model_fields), exclude_defaults=True)
    query = urlencode({name: value for name, value in (kept | changes).items() if value}, doseq=True)
    return f"{path}?{query}" if query else path


def _web_address(url: str | None) -> str | None:
    """A publisher's URL, unless a browser could take it for a script."""
    return url if url and url.lower().startswith(("http://", "https://")) else None


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("newsvoices.api.dashboard"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
)
_TEMPLATES.globals |= {
    "link": link,
    "words": wording,
    "mixture": mixture_with_remedy,
    "RULES": RULES,
    "days": dt.timedelta,
}
_TEMPLATES.filters |= {
    "percent": wording.percent,
    "points": wording.points,
    "number": "{:,}".format,
    "count": wording.count,
    "day": wording.day,
    "moment": wording.moment,
    "label": wording.label,
    "web_address": _web_address,
}


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    """A page. `filters` are carried to the other pages by the links of its menu."""
    page = {
        "path": request.scope["path"],
        "here": f"{request.scope['path']}?{request.scope['query_string'].decode(errors='replace')}".rstrip("?"),
        "method": request.method,
        "status": status,
        "trusted": is_trusted(request),
        "notice": context_of(request).notice,
        "filters": _NO_FILTERS,
    }
    return HTMLResponse(_TEMPLATES.get_template(template).render(page | values), status)


def redirect(address: str) -> RedirectResponse:
    """Leads on to one of our pages. An address on any other site leads to the overview."""
    ours = address.startswith("/") and not address.startswith("//") and "\\" not in address and address.isprintable()
    return RedirectResponse(address if ours else "/", 303)
