"""The material from which the demo's articles are composed: one file for each language, under `material/`."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Literal

from newsvoices.schemas.base import Frozen


class Outlet(Frozen):
    """An invented outlet."""

    name: str
    colour: str
    share_women: tuple[float, float]
    """The chance that a source is a woman, in the first week and in the last."""
    feed: Literal["rss", "atom"] = "rss"


class Story(Frozen):
    """A kind of news, with the sentences that can tell it. A role may be written `man's form|woman's form`."""

    topic: str
    section: str
    roles: list[str]
    openings: list[tuple[str, str]]
    """Each headline with its first paragraph."""
    quotes: list[str]
    claims: list[str]
    background: list[str]


class Texts(Frozen):
    """All that is written in one language."""

    lang: str
    outlets: list[Outlet]
    agency: str
    labels: dict[str, str]
    places: list[str]
    women: list[str]
    men: list[str]
    either: list[str]
    """Given names that show no gender."""
    surnames: list[str]
    pronoun: str
    introductions: list[str]
    reports: list[str]
    additions: list[str]
    comments: list[str]
    commenters: list[str]
    stories: list[Story]


def load_texts() -> list[Texts]:
    """The material of every language."""
    paths = sorted(Path(__file__).with_name("material").glob("*.toml"))
    return [Texts(lang=path.stem, **tomllib.loads(path.read_text("utf-8"))) for path in paths]


def slug(words: str) -> str:
    """Words as a part of a URL."""
    plain = unicodedata.normalize("NFKD", words.lower()).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"\w+", plain))
