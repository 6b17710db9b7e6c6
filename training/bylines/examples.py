"""Labelled pages as the ranker sees them, read by the product's own extractor."""

import gzip
import json
import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from newsvoices.byline.claims import Claim, gather_claims
from newsvoices.byline.features import Features, describe
from newsvoices.byline.scoring import comparable
from newsvoices.errors import InputError
from newsvoices.extractor.page import PageParser, Source
from newsvoices.schemas.articles import Article
from newsvoices.schemas.bylines import BylineCandidate
from newsvoices.settings import Settings
from training.bylines.invented import invented_pages

INVENTED_EACH = 60
INVENTED_WEIGHT = 0.5
STRIPPED_WEIGHT = 0.5
CHINESE_WEIGHT = 2


@dataclass(frozen=True)
class Page:
    """A page's candidates and its true authors. An invented page has no site."""

    id: str
    site: str | None
    split: str
    lang: str
    authors: list[str]
    article: Article
    candidates: tuple[BylineCandidate, ...]


@dataclass(frozen=True)
class Example:
    """The claims of one page. Only a `natural` one, neither invented nor altered, is ever scored."""

    page: Page
    claims: list[Claim]
    rows: list[Features]
    labels: list[bool]
    weight: float
    natural: bool


def labelled_rows(data: Path, split: str) -> list[dict]:
    """The rows whose authors are labelled, each with the path of its page."""
    folder = data / "pages" / split
    with gzip.open(folder / "pages.jsonl.gz") as lines:
        rows = [row for row in map(json.loads, lines) if row["authors"] is not None]
    return [row | {"path": folder / "html" / f"{row['id']}.html.gz"} for row in rows]


def read_pages(data: Path, seed: int) -> list[Page]:
    """The labelled pages of both splits, then the invented ones."""
    parser = PageParser(Settings())

    def extract(content: bytes, url: str | None) -> tuple[Article, tuple[BylineCandidate, ...]]:
        try:
            page = parser.read(content, Source(url))
        except InputError:
            return Article(), ()
        return page.article, page.candidates

    pages = []
    for split in ("train", "dev"):
        for row in labelled_rows(data, split):
            found = extract(gzip.decompress(row["path"].read_bytes()), row["url"])
            pages.append(Page(row["id"], row["site"], split, row["lang"], row["authors"], *found))
    for content, authors in invented_pages(random.Random(seed), INVENTED_EACH):
        pages.append(Page("invented", None, "train", "", authors, *extract(content, None)))
    return pages


def make_examples(pages: list[Page]) -> list[Example]:
    """Each page, and a copy without its metadata where the visible byline alone gives the answer.

    Metadata settles most pages, so without the copies the model learns little of visible bylines.
    """
    pages_of_site = Counter(page.site for page in pages)
    examples = []
    for page in pages:
        weight = pages_of_site[page.site] ** -0.5 if page.site else INVENTED_WEIGHT
        weight *= CHINESE_WEIGHT if page.lang == "zh" else 1
        examples.append(_example(page, page.candidates, weight, page.site is not None))
        visible = tuple(c for c in page.candidates if c.origin in ("line", "title", "outlet", "hint"))
        if page.site and page.authors and len(visible) < len(page.candidates):
            stripped = _example(page, visible, weight * STRIPPED_WEIGHT, False)
            if sum(stripped.labels) >= len(page.authors):
                examples.append(stripped)
    return examples


def _example(page: Page, candidates: tuple[BylineCandidate, ...], weight: float, natural: bool) -> Example:
    claims, wanted = gather_claims(page.article, candidates), comparable(page.authors)
    labels = [bool(comparable([claim.name.text]) & wanted) for claim in claims]
    return Example(page, claims, describe(page.article, candidates, claims), labels, weight, natural)
