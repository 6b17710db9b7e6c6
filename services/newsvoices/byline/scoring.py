"""The measures of Hatwar et al. (2024) for found against true authors, and name F1."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from statistics import fmean

from rapidfuzz.distance import Indel, LCSseq

_HONORIFICS = re.compile(r"^(?:(?:dr|prof)\.?\s+)+|,?\s+(?:jr|sr|ii|iii)\.?$")


@dataclass(frozen=True, slots=True)
class Attempt:
    """The authors of one page, and those that were found."""

    page: str
    lang: str
    wanted: Sequence[str]
    found: Sequence[str]

    @property
    def exact(self) -> bool:
        """Whether the same names were found."""
        return comparable(self.wanted) == comparable(self.found)


@dataclass(frozen=True, slots=True)
class Scores:
    """Names are pooled over the pages, and the other measures are means. A measure without cases is None."""

    pages: int
    name_f1: float | None
    precision: float | None
    recall: float | None
    false_author: float | None
    rouge1: float
    rougeL: float
    edit_distance: float


def comparable(names: Iterable[str]) -> set[str]:
    """Names without case, spaces, punctuation or honorifics."""
    plain = (_HONORIFICS.sub("", unicodedata.normalize("NFKC", name).casefold().strip()) for name in names)
    return {"".join(c for c in name if unicodedata.category(c)[0] in "LMN") for name in plain} - {""}


def score(attempts: Sequence[Attempt]) -> Scores:
    """The measures over one or more pages."""
    sets = [(comparable(attempt.wanted), comparable(attempt.found)) for attempt in attempts]
    texts = [("".join(sorted(wanted)), "".join(sorted(found))) for wanted, found in sets]
    hits = sum(len(wanted & found) for wanted, found in sets)
    all_wanted, all_found = sum(len(wanted) for wanted, _ in sets), sum(len(found) for _, found in sets)
    unsigned = [bool(found) for wanted, found in sets if not wanted]
    return Scores(
        pages=len(attempts),
        name_f1=_share(2 * hits, all_wanted + all_found),
        precision=_share(hits, all_found),
        recall=_share(hits, all_wanted),
        false_author=_share(sum(unsigned), len(unsigned)),
        rouge1=fmean(_overlap((Counter(a) & Counter(b)).total(), a, b) for a, b in texts),
        rougeL=fmean(_overlap(LCSseq.similarity(a, b), a, b) for a, b in texts),
        edit_distance=fmean(Indel.distance(a, b) / max(len(a), len(b), 1) for a, b in texts),
    )


def score_by_language(attempts: Sequence[Attempt]) -> dict[str, Scores]:
    """The measures under `all`, then for each language, the commonest first."""
    groups: dict[str, list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        groups["all"].append(attempt)
        groups[attempt.lang].append(attempt)
    return {lang: score(group) for lang, group in sorted(groups.items(), key=lambda item: -len(item[1]))}


def markdown_table(rows: Mapping[str, Scores], heading: str = "lang") -> str:
    """One row of measures for each key."""
    table = [[heading, *(field.name for field in fields(Scores))]]
    for key, scores in rows.items():
        pages, *measures = astuple(scores)
        table.append([key, str(pages), *("-" if value is None else f"{value:.3f}" for value in measures)])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in table)


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _overlap(shared: int, first: str, second: str) -> float:
    """Finding nobody on an unsigned page is a full match."""
    return 2 * shared / len(first + second) if first or second else 1.0
