"""Maps publishers' own section names to a short common list."""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from newsvoices import languages
from newsvoices.errors import UsageError
from newsvoices.indicators.counting import words
from newsvoices.schemas.articles import Capture


class Sections:
    """The shipped names of each section, and before them the user's."""

    def __init__(self, path: Path | None = None) -> None:
        self._own = _read(path) if path else {}

    def of(self, capture: Capture, given: str | None, lang: str | None) -> str | None:
        """The first cue that is listed decides. `other` if the publisher names a section and no cue is listed."""
        cues = list(_cues(capture, given))
        for listed in (self._own, _shipped(lang)):
            if section := next((listed[cue] for cue in cues if cue in listed), None):
                return section
        return "other" if given or capture.categories else None


def _cues(capture: Capture, given: str | None) -> Iterator[str]:
    """The page's own section, the folders of its address, then the feed's categories, which are often mere tags."""
    _, _, address = (capture.url or "").partition("?")[0].partition("//")
    host, *folders = address.rstrip("/").split("/")[:-1] or [""]
    yield " ".join(words(given or ""))
    yield from words(given or "")
    for cue in (*folders, *host.split(".")[:-2], *capture.categories):
        yield " ".join(words(cue))
    for category in capture.categories:
        yield from (" ".join(words(part)) for part in category.replace(">", "/").replace("&", "/").split("/"))


def _index(sections: Mapping[str, list[str]]) -> dict[str, str]:
    return {
        " ".join(words(name)): section.lower() for section, names in sections.items() for name in names if words(name)
    }


@cache
def _shipped(lang: str | None) -> dict[str, str]:
    """A language's own names, then the English ones that addresses often use. Without a list, every language's."""
    tables = languages.tables("sections")
    listed: dict[str, str] = {}
    for code in ("en", lang) if lang in tables else reversed(tables):
        listed |= _index({section: names.split(",") for section, names in tables[code].items()})
    return listed


def _read(path: Path) -> dict[str, str]:
    try:
        data = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: cannot be read as a TOML file of sections ({error})") from None
    sections: dict[str, list[str]] = {}
    for section, names in (data["sections"] if isinstance(data.get("sections"), dict) else data).items():
        names = names.split(",") if isinstance(names, str) else names
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names) or "," in section:
            raise UsageError(f'{path}: {section!r} is not a section with its names; write climate = ["Clima", "Klima"]')
        sections[section] = [section, *names]
    return _index(sections)
