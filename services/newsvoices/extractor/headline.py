"""The headline: the line that best agrees with the page's declared titles, or else one of those without the site's name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from newsvoices.extractor.declared import Declared, plain, split_url
from newsvoices.extractor.layout import Layout

_SEPARATOR = re.compile(
    r"(\s+(?:[-–—·•»«>/~]|::?|--|//)\s+|\s*[|｜]+\s*|(?<=[\u3400-\u9fff])(?:_+|-+)|_+(?=[\u3400-\u9fff]))"
)
_NOT_LETTERS = re.compile(r"[\W_]+")
_TITLE_NAME = re.compile(r"title|headline|titel|titul|titre")
_SITE_NAME = re.compile(r"logo|site-?(?:title|name)|blog-?(?:title|name)|brand|masthead")
_WEIGHTS = {"h1": 0.6, "h2": 0.25, "h3": 0.1}
_LONGEST = 300
_MOST_HEADINGS = 300


@dataclass(frozen=True, slots=True)
class Headline:
    """The text, and the lines that show it, if any do."""

    text: str | None
    lines: range = range(0)


def find_headline(layout: Layout, declared: Declared) -> Headline:
    """The page's headline, without the outlet's name."""
    site = _Site(declared)
    sources = (declared.meta.get("og:title"), declared.article.get("headline"), declared.meta.get("twitter:title"))
    titles = [title for source in (*sources, declared.title) if (title := site.remove_from(plain(source)[:_LONGEST]))]
    keys = {_key(title) for title in titles}

    best, best_score = Headline(titles[0] if titles else None), 0.85 if titles else 0.2
    for node, lines in _candidates(layout, titles):
        text = " ".join(layout.lines[line].text for line in lines)
        key = _key(text)
        if not key or len(text) > _LONGEST or (site.is_named(text) and titles and key not in keys):
            continue
        names = f"{layout.names(node)} {layout.names(layout.parents[node])}"
        agreement = max(((fuzz.ratio(key, other) + _overlap(key, other)) / 200 for other in keys), default=0)
        score = (
            agreement
            + _WEIGHTS.get(str(layout.elements[node].tag), 0)
            + 0.1 * bool(_TITLE_NAME.search(names))
            - 0.4 * bool(_SITE_NAME.search(names) or site.is_named(text))
            - 0.1 * layout.lines[lines[0]].linked
            - 0.1 * lines[0] / len(layout.lines)
        )
        if score > best_score:
            best, best_score = Headline(site.remove_from(text) or text, lines), score
    return best


def _candidates(layout: Layout, titles: list[str]) -> Iterator[tuple[int, range]]:
    """The headings, and any other line that is much like a declared title."""
    headings = [node for node, element in enumerate(layout.elements) if element.tag in _WEIGHTS]
    for node in headings[:_MOST_HEADINGS]:
        if 0 < len(lines := range(layout.starts[node], layout.stops[node])) < 5:
            yield node, lines
            if len(lines) > 1:
                yield from ((node, range(line, line + 1)) for line in lines)
    texts = [line.text for line in layout.lines]
    for title in dict.fromkeys(titles):
        for _, _, line in process.extract(title, texts, scorer=fuzz.ratio, score_cutoff=70):
            yield layout.lines[line].node, range(line, line + 1)


def _key(text: str) -> str:
    return _NOT_LETTERS.sub("", text.casefold())


def _overlap(key: str, other: str) -> float:
    """How well the shorter fits in the longer. A word or two would fit by chance."""
    return fuzz.partial_ratio(key, other) * min(1, len(key.encode()) / 15)


class _Site:
    """Knows the outlet's name in a title, by what the page declares and by its host."""

    def __init__(self, declared: Declared) -> None:
        labels = split_url(declared.url)[0].removeprefix("www.").split(".")
        self._names = {_key(name) for name in (*declared.site_names, *labels[:-1], "".join(labels))} - {""}

    def is_named(self, text: str) -> bool:
        """Whether the text is the outlet's name, with little else."""
        key = _key(text)
        return any(
            name == key
            or (len(name) > 3 and name in key and len(key) < len(name) + 10)
            or (len(key) > 3 and key in name)
            for name in self._names
        )

    def remove_from(self, title: str) -> str:
        """The title without the outlet's name and sections. A dash alone is no sign of those, but a bar is."""
        parts = _SEPARATOR.split(title)
        longest = max(range(0, len(parts), 2), key=lambda at: (not self.is_named(parts[at]), len(parts[at])))
        if self.is_named(parts[longest]):
            return ""
        start = stop = longest
        while start and self._continues(parts[start - 1], parts[start - 2]):
            start -= 2
        while stop + 1 < len(parts) and self._continues(parts[stop + 1], parts[stop + 2]):
            stop += 2
        return "".join(parts[start : stop + 1])

    def _continues(self, separator: str, part: str) -> bool:
        return separator in (" - ", " – ", " — ", " : ", " / ", " -- ") and not self.is_named(part)
