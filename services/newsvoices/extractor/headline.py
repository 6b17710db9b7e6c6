"""The headline: the line that best agrees with the page's declared titles, or else one of those titles."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from newsvoices.extractor.declared import Declared, plain, split_url
from newsvoices.extractor.layout import Layout, letters, tidy

_SEPARATOR = re.compile(
    r"(\s+(?:[-–—·•»«>/~]|::?|--|//)\s+|\s*[|｜│]+\s*|(?<=[\u3400-\u9fff])[_-]+(?!\d)|_+(?=[\u3400-\u9fff]))"
)
_WITHIN_HEADLINES = (" - ", " – ", " — ", " : ", " / ", " -- ")
_TITLE_NAME = re.compile(r"title|headline|titel|titul|titre")
_SITE_NAME = re.compile(
    r"logo|site-?(?:title|name)|blog-?(?:title|name)|masthead|comment|cookie|consent|modal|widget[-_]*title"
)
_KICKER_NAME = re.compile(r"kicker|topline|overline|eyebrow|dachzeile|antetitulo|surtitre|label|badge|date|subtitle")
_UNFINISHED = re.compile(r"\{\{.*\}\}|(?:\.\.\.|…)$")
"""A title that is cut short, or a template that was never filled."""
_WEIGHTS = {"h1": 0.6, "h2": 0.25, "h3": 0.1}
_LONGEST = 300
_MOST_HEADINGS = 300


@dataclass(frozen=True, slots=True)
class Headline:
    """The text, and the lines that show it, if any do."""

    text: str | None
    lines: range = range(0)


def find_headline(layout: Layout, declared: Declared) -> Headline:
    """The page's headline, without the outlet's name and without a kicker."""
    site = _Site(declared)
    sources = (declared.meta.get("og:title"), declared.article.get("headline"), declared.meta.get("twitter:title"))
    titles = [title for source in (*sources, declared.title) if (title := site.remove_from(plain(source)[:_LONGEST]))]
    keys = set(map(letters, titles))

    best, best_score = range(0), 0.85 if titles else 0.05
    for node, lines in _candidates(layout, titles):
        text = " ".join(layout.lines[line].text for line in lines)
        if len(text) > _LONGEST or not (key := letters(text)):
            continue
        names = f"{layout.names(node)} {layout.names(layout.parents[node])}"
        score = (
            max((_agreement(key, other) for other in keys), default=0)
            + _WEIGHTS.get(layout.tags[node], 0)
            + 0.1 * bool(_TITLE_NAME.search(names))
            + 0.1
            * (layout.tags[node] == "h1" and any(layout.tags[n] == "article" for n in layout.ancestors(lines[0], 4)))
            - 0.4 * bool(_SITE_NAME.search(names))
            - (1.0 if titles else 0.4) * site.is_named(text)
            - 0.1 * layout.lines[lines[0]].linked
            - 0.1 * lines[0] / len(layout.lines)
        )
        if score > best_score:
            best, best_score = lines, score
    if not best:
        others = (
            site.remove_from(plain(name)) for name in (declared.article.get("name"), declared.meta.get("dc.title"))
        )
        return Headline(
            min(titles or filter(None, others), key=lambda title: bool(_UNFINISHED.search(title)), default=None)
        )
    text = _without_kicker(layout, best, keys).rstrip(" ¶")
    # A kicker that both the link preview and the JSON-LD hold is part of the headline.
    shared = plain(sources[0])
    if shared == plain(sources[1]) and shared.endswith(f": {text}"):
        text = shared
    return Headline(site.remove_from(text) or text, best)


def _candidates(layout: Layout, titles: list[str]) -> Iterator[tuple[int, range]]:
    """The headings, and any other line that is much like a declared title or, with none declared, is marked as one."""
    for node in [node for node, tag in enumerate(layout.tags) if tag in _WEIGHTS][:_MOST_HEADINGS]:
        if 0 < len(lines := layout.span(node)) < 5:
            yield node, lines
    if not titles:
        named = (at for at, line in enumerate(layout.lines[:_MOST_HEADINGS]) if "headline" in layout.names(line.node))
        yield from ((layout.lines[at].node, range(at, at + 1)) for at in named)
    texts = [line.text for line in layout.lines]
    for title in dict.fromkeys(titles):
        for _, _, line in process.extract(title, texts, scorer=fuzz.ratio, score_cutoff=70):
            yield layout.lines[line].node, range(line, line + 1)


def _agreement(key: str, other: str) -> float:
    """The mean of how alike two titles are and how well one fits in the other. A word or two would fit by chance."""
    return (fuzz.ratio(key, other) + fuzz.partial_ratio(key, other) * min(1, len(key.encode()) / 15)) / 200


def _without_kicker(layout: Layout, lines: range, keys: set[str]) -> str:
    """A heading may hold a kicker, a date or a subtitle in an element of its own."""
    pieces = [piece for line in lines for piece in (*layout.lines[line].pieces, (" ", 0))][:-1][:_LONGEST]
    texts = [text for text, _ in pieces]
    whole = marked = tidy("".join(texts))
    for cut in range(1, len(pieces)):
        before, after = tidy("".join(texts[:cut])), tidy("".join(texts[cut:]))
        if not after or after[0].islower() or not letters(after[:2]) or len(before) < 2:
            continue
        if letters(after) in keys:
            return after
        if letters(before) in keys and letters(whole) not in keys:
            return before
        if marked == whole and _is_set_apart(layout, pieces[cut - 1][1]) and len(after) > len(before):
            marked = after
    return marked


def _is_set_apart(layout: Layout, node: int) -> bool:
    tag = layout.tags[node]
    return tag in ("small", "time") or (tag not in _WEIGHTS and bool(_KICKER_NAME.search(layout.names(node))))


class _Site:
    """Knows the outlet's name in a title, by what the page declares and by its host."""

    def __init__(self, declared: Declared) -> None:
        labels = split_url(declared.url)[0].removeprefix("www.").split(".")
        self._names = set(map(letters, (*declared.site_names, *labels[:-1], "".join(labels)))) - {""}
        self._section = plain(declared.meta.get("article:section") or declared.article.get("articleSection"))

    def is_named(self, text: str) -> bool:
        """Whether the text is the outlet's name, with little else."""
        key = letters(text)
        return any(
            name == key
            or (len(name) > 3 and name in key and len(key) < len(name) + 10)
            or (len(key) > 3 and key in name and len(key) > 0.6 * len(name))
            for name in self._names
        )

    def remove_from(self, title: str) -> str:
        """The title without the outlet's name and sections. A bar always sets those apart, but a dash may not."""
        prefix, _, rest = title.partition(": ")
        parts = _SEPARATOR.split(rest if rest and letters(prefix) in self._names else title)
        # What follows a headline and the outlet's name is a slogan.
        named = next((at for at in range(2, len(parts), 2) if self.is_named(parts[at])), None)
        if named and parts[0].count(" ") > 2 and not self.is_named(parts[0]):
            parts = parts[: named - 1]
        if len(parts) > 2 and parts[-1] == self._section:
            parts = parts[:-2]
        start = stop = max(range(0, len(parts), 2), key=lambda at: (not self.is_named(parts[at]), len(parts[at])))
        if self.is_named(parts[start]):
            return ""
        joiners = (*_WITHIN_HEADLINES, " « ", " » ") if "«" in title and "»" in title else _WITHIN_HEADLINES
        while stop + 1 < len(parts) and parts[stop + 1] in joiners and not self.is_named(parts[stop + 2]):
            stop += 2
        while start and parts[start - 1] in joiners and not self.is_named(parts[start - 2]):
            start -= 2
        return "".join(parts[start : stop + 1])
