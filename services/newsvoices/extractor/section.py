"""The part of the outlet in which an article appeared, in the publisher's own words."""

import re
from collections.abc import Iterator

from newsvoices.extractor.declared import Declared, plain, split_url
from newsvoices.extractor.headline import Headline
from newsvoices.extractor.layout import Layout

_KEYS = ("article:section", "articlesection", "parsely-section", "section", "category")
_TRAIL_NAME = re.compile(r"bread-?crumb|migas|ariane|brotkr")
_LONGEST = 50


def find_section(layout: Layout, declared: Declared, headline: Headline) -> str | None:
    """The declared section, or else the first step of the breadcrumb trail, or else the post's category link."""
    declarations = (declared.article.get("articleSection"), *map(declared.meta.get, _KEYS))
    for name in map(plain, declarations):
        if 0 < len(name) <= _LONGEST:
            return name
    steps = (
        name
        for name, href in _trail(layout, declared, headline)
        if split_url(href)[1].strip("/") and "index." not in href[:8]
    )
    return next((name for name in steps if 0 < len(name) <= _LONGEST and name != headline.text), None)


def _trail(layout: Layout, declared: Declared, headline: Headline) -> Iterator[tuple[str, str]]:
    """The name and address of each link that places the article."""
    steps = declared.breadcrumbs.get("itemListElement")
    for step in steps if isinstance(steps, list) else ():
        if isinstance(step, dict) and (item := step.get("item")):
            yield plain(step.get("name") or item), str(item.get("@id", "") if isinstance(item, dict) else item)
    for at in range(max(headline.lines.start - 8, 0), min(headline.lines.stop + 4, len(layout.lines))):
        for node in layout.ancestors(at, 4):
            element = layout.elements[node]
            if _TRAIL_NAME.search(layout.names(node)) or "category" in element.get("rel", ""):
                yield from ((plain(str(link.text_content())), link.get("href", "")) for link in element.iter("a"))
