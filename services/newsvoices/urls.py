"""When two URLs are one article, one site or one host."""

import hashlib
import posixpath
import re
from contextlib import suppress
from functools import lru_cache
from urllib.parse import SplitResult, parse_qsl, unquote, unquote_plus, urljoin, urlsplit, urlunsplit

MAX_URL_LENGTH = 4096

_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[^\s<>\"'{}|\\^`%,;&]{1,253}")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\ufeff\ufffe\uffff\ud800-\udfff]")
_TWIN_HOST = re.compile(r"^(?:(?:www\d?|m|mobile?|amp)\.)+(?=[^.]+\.)")
_TWIN_PATH = re.compile(r"^/amp(?=/.)|(?<=.)/amp(?:\.html)?/?$|[._]amp(?=(?:\.\w+)?/?$)|/index\.(?:html?|php)$")
_USER = re.compile(r"(?<=://)[^/?#]*@")
_SESSION = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_COPY = re.compile(
    r"https?://(?:web\.archive\.org/web/\d+\w*/(?P<whole>https?://.+)"
    r"|(?:[\w-]+\.cdn\.ampproject\.org/[cv]|(?:www\.)?google\.com/amp)/(?P<secure>s/)?(?P<bare>.+))"
)
_TRACKING = re.compile(
    r"(?:utm|mtm|itm|hsa|oly|guce|wt)[_.].*|(?:pk|ns|at|ga|sc)_(?:campaign|source|src|medium|m?channel|c?kwd|keyword"
    r"|content|term|linkname|link_.*|fee|format|ptr_.*|bbc_team|custom\d|campaign_type)|mc_[ce]id"
    r"|(?:fb|g|d|ms|y|tt|tw)clid|_ga|_gl|_hsenc|_hsmi|[gw]braid|igshid|gad_source|srsltid"
    r"|mkt_tok|xtor|xtref|ocid|ncid|icid|cmpid|intcmp|cmp|ito|smid|smtyp|emc|mbid|ftag|spm|maca|ref_src|ref_url"
    r"|referr?er|guccounter|phpsessid|jsessionid|__twitter_impression|_?amp|amp_js_v|usqp"
)
# These names identify the article on some sites, so they go only when the value names a channel.
_CHANNEL = re.compile(
    r"(?:ref|source|src|from|via|origin|partner|campaign|medium|channel|cid|sid|mod|share|traffic_source)="
    r"(?:.*[\W_])?(?:rss|feed|atom|twitter|tw|facebook|fb|whatsapp|telegram|social|share|newsletter|e?mail"
    r"|home|homepage|hp|front|frontpage|latest|google|app)(?:s?|\d)(?:[\W_].*)?"
    r"|[^=]*=rss|(?:rss|feed|from_?rss)=(?:|1|true|yes|rss.*)|(?:output(?:type)?|format|view|mode)=(?:amp|mobile)"
)


def absolute(link: str, base: str | None = None) -> str | None:
    """The link as a whole HTTP or HTTPS URL, and otherwise as given. None if it cannot be one."""
    link = _UNPRINTABLE.sub("", link).strip()
    try:
        url = link if link[:8].lower().startswith(("http://", "https://")) else link and urljoin(base or "", link)
        parts = urlsplit(url)
        usable = parts.scheme in _DEFAULT_PORTS and _HOST.fullmatch(parts.hostname or "") and parts.port != 0
    except ValueError:
        return None
    return url if usable and len(url) <= MAX_URL_LENGTH else None


def host(url: str) -> str:
    """What the delay between requests applies to: the host's name without `www.`, and any unusual port."""
    return _authority(urlsplit(url)).removeprefix("www.")


def origin(url: str) -> str:
    """What one robots.txt applies to."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{_authority(parts)}"


def site(url: str) -> str:
    """The host that its mobile and AMP twins share. It names an outlet that the user did not name."""
    return _TWIN_HOST.sub("", _authority(urlsplit(_original(url))))


def clean(url: str) -> str:
    """The URL as it is stored and shown: without a password, tracking parameters or a fragment."""
    parts = urlsplit(_original(url))
    query = "&".join(pair for pair in parts.query.split("&") if pair and not _is_tracking(pair))
    return urlunsplit((parts.scheme, _authority(parts), _SESSION.sub("", parts.path), query, ""))


def without_password(url: str) -> str:
    """A feed's URL, fit for a log."""
    return _USER.sub("", url)


def normalise(url: str) -> str:
    """A text that all the URLs of one article share. It is not itself a URL."""
    parts = urlsplit(clean(url))
    path = _TWIN_PATH.sub("", posixpath.normpath(unquote(parts.path, errors="backslashreplace") or "/")).rstrip("/")
    pairs = sorted(set(parse_qsl(parts.query, keep_blank_values=True, errors="backslashreplace")))
    return _TWIN_HOST.sub("", parts.netloc) + path + "".join(f"\n{name}={value}" for name, value in pairs)


@lru_cache(4096)
def article_id(url: str) -> str:
    """The identity of the article at a URL."""
    return digest(normalise(url))


def digest(content: str | bytes) -> str:
    """128 bits, in hexadecimal."""
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:32]


def is_front_page(url: str) -> bool:
    """Whether the URL is the root of its site."""
    return normalise(url) == site(url)


def _authority(parts: SplitResult) -> str:
    return _plain_authority(parts.scheme, parts.netloc)


@lru_cache(4096)
def _plain_authority(scheme: str, netloc: str) -> str:
    parts = SplitResult(scheme, netloc, "", "", "")
    name = (parts.hostname or "").rstrip(".")
    if not name.isascii():
        with suppress(UnicodeError):
            name = name.encode("idna").decode()
    name = f"[{name}]" if ":" in name else name
    return name if parts.port in (None, _DEFAULT_PORTS[scheme]) else f"{name}:{parts.port}"


def _original(url: str) -> str:
    """The publisher's URL, given that of a copy in the Wayback Machine or an AMP cache."""
    if copy := _COPY.match(url):
        return absolute(copy["whole"] or f"http{'s' * bool(copy['secure'])}://{copy['bare']}") or url
    return url


def _is_tracking(pair: str) -> bool:
    name, _, value = unquote_plus(pair).lower().removeprefix("amp;").partition("=")
    return bool(_TRACKING.fullmatch(name) or _CHANNEL.fullmatch(f"{name}={value}"))
