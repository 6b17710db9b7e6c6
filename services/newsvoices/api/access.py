"""Who may ask. A script shows the token in a header, and a browser shows the cookie that signing in gave it."""

import hmac
import ipaddress
import time
from typing import Annotated

from fastapi import Depends, HTTPException, Request, Response
from fastapi.security import HTTPBearer

from newsvoices.api.context import context_of
from newsvoices.indicators.queries import TokenNeeded

SESSION_SECONDS = 7 * 24 * 3600

_BEARER = HTTPBearer(
    auto_error=False, scheme_name="token", description="The one printed at start, or NEWSVOICES_TOKEN."
)


def is_token(request: Request, given: str) -> bool:
    """Whether `given` is the token."""
    return _same(given, context_of(request).token)


def is_trusted(request: Request) -> bool:
    """Whether the request shows the token, or a session that has not expired."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return is_token(request, given.strip())
    session = request.cookies.get(_cookie_name(request), "")
    expiry = session.partition(".")[0]
    return _same(session, _session(request, expiry)) and int(expiry) > time.time()


async def _trusted(request: Request, bearer: Annotated[object, Depends(_BEARER)]) -> bool:
    trusted = is_trusted(request)
    if bearer and not trusted:
        raise TokenNeeded("the token is wrong")
    if trusted and not bearer and request.method != "GET" and not _is_same_origin(request):
        raise HTTPException(403, "the request did not come from the dashboard; a script must send the token itself")
    return trusted


Trusted = Annotated[bool, Depends(_trusted)]


async def require_token(trusted: Trusted) -> None:
    """Guards names, sentences and writes."""
    if not trusted:
        raise TokenNeeded("names, sentences and changes need the token; send it as `Authorization: Bearer TOKEN`")


async def require_known_host(request: Request) -> None:
    """Refuses a name that a stranger's site may have pointed at this machine. An address cannot be so misused."""
    settings, host = context_of(request).settings, request.url.hostname or ""
    known = {name.strip().lower() for name in f"localhost,{settings.host},{settings.allowed_hosts or ''}".split(",")}
    try:
        ipaddress.ip_address(host)
    except ValueError:
        if host not in known:
            raise HTTPException(400, f"the host {host!r} is not known; add it to NEWSVOICES_ALLOWED_HOSTS") from None


def start_session(request: Request, response: Response) -> None:
    """Gives the browser a cookie that is signed with the token but does not hold it."""
    session = _session(request, str(int(time.time()) + SESSION_SECONDS))
    secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    response.set_cookie(_cookie_name(request), session, SESSION_SECONDS, httponly=True, samesite="lax", secure=secure)


def end_session(request: Request, response: Response) -> None:
    """Takes the cookie back."""
    response.delete_cookie(_cookie_name(request))


def _cookie_name(request: Request) -> str:
    # Browsers share cookies between the ports of a host, so two dashboards would sign each other out.
    return f"newsvoices_{request.scope['server'][1]}"


def _session(request: Request, expiry: str) -> str:
    return f"{expiry}.{hmac.digest(context_of(request).token.encode(), expiry.encode(), 'sha256').hex()}"


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))


def _is_same_origin(request: Request) -> bool:
    """Browsers send `Sec-Fetch-Site` only over HTTPS and loopback, and `Origin` with every write."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    return request.headers.get("origin", "").partition("://")[2] == request.url.netloc
