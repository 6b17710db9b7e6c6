"""What differs by language: one TOML file each, with a table for every part of the product that needs one."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent
CODES = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))


@cache
def _read(code: str) -> dict[str, Any]:
    return tomllib.loads((_FOLDER / f"{code}.toml").read_text("utf-8"))


def table(code: str | None, name: str) -> dict[str, Any]:
    """One table of a language's file; empty when there is no such language or table."""
    return dict(_read(code).get(name, {})) if code in CODES else {}


def tables(name: str) -> dict[str, dict[str, Any]]:
    """The table of that name from every language that has it, by ISO 639-1 code."""
    return {code: found for code in CODES if (found := table(code, name))}
