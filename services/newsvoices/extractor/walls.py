"""Pages that stand where an article should: paywall stubs, consent walls, error pages and lists of teasers."""

from typing import Literal

from newsvoices.extractor.body.text import Body
from newsvoices.extractor.declared import Declared
from newsvoices.extractor.layout import Layout
from newsvoices.extractor.phrases import Phrases, is_reported, phrases_for
from newsvoices.schemas.articles import Article

Obstacle = Literal["paywalled", "consent_wall", "error_page", "not_article"]

# Sizes of the body, in letters.
_LONGEST_STUB = 1200
_LONGEST_UNEXPLAINED_STUB = 350
_LONGEST_ERROR = 1200
_LONGEST_CONSENT = 5000
_SHORTEST_DATED, _SHORTEST_UNDATED = 80, 250


def find_obstacle(layout: Layout, declared: Declared, article: Article, body: Body) -> Obstacle | None:
    """Why the page cannot be counted, if there is a reason."""
    phrases, dated = phrases_for(article.lang), article.date is not None
    if _is_consent_wall(layout, body, dated, phrases):
        return "consent_wall"
    if body.size < _LONGEST_ERROR and _is_error(article.title or declared.title, dated, phrases):
        return "error_page"
    if _is_stub(body, declared):
        return "paywalled"
    if body.size < (_SHORTEST_DATED if dated else _SHORTEST_UNDATED) or (
        not declared.article and _is_listing(layout, body)
    ):
        return "not_article"
    return None


def _is_consent_wall(layout: Layout, body: Body, dated: bool, phrases: Phrases) -> bool:
    """Whether the site's request for consent is all that there is. A report about cookies asks for nothing."""
    if body.size > _LONGEST_CONSENT:
        return False
    lines = body.lines if body.size >= _SHORTEST_DATED else range(len(layout.lines))[:100]
    texts = {at: layout.lines[at].text.lower() for at in lines}
    if layout.size(at for at, text in texts.items() if phrases.privacy.search(text)) <= layout.size(lines) / 2:
        return False
    if any(phrases.consent.search(text) and not is_reported(text) for text in texts.values()):
        return True
    buttons = (element for element, tag in zip(layout.elements, layout.tags, strict=True) if tag in ("button", "input"))
    labels = (button.get("value", "") + "".join(button.itertext()) for button in buttons)
    return not dated and any(phrases.consent.search(label.lower()) for label in labels)


def _is_error(title: str, dated: bool, phrases: Phrases) -> bool:
    """A dated page must be headed by little but the error, since "Missing hiker not found" is news."""
    rest, errors = phrases.errors.subn("", title.lower())
    return bool(errors) and (not dated or len(rest.strip()) < 8)


def _is_stub(body: Body, declared: Declared) -> bool:
    """Whether most of the text is missing. Many pages that declare a paywall send all of it."""
    locked = (
        str(declared.article.get("isAccessibleForFree")).lower() == "false"
        or declared.meta.get("article:content_tier") == "locked"
    )
    if not (locked or body.ends_at_offer):
        return False
    words = str(declared.article.get("wordCount", ""))[:7]
    if words.isdecimal() and int(words) > 20:
        return body.size < int(words) * 3  # A word takes about six letters, so this is half.
    is_cut = body.ends_at_offer or body.text.endswith(("…", "...", "…]"))
    return body.size < (_LONGEST_STUB if is_cut else _LONGEST_UNEXPLAINED_STUB)


def _is_listing(layout: Layout, body: Body) -> bool:
    """Whether nearly all of the text is teasers, each under a linked headline."""

    def is_teaser(at: int) -> bool:
        above = layout.lines[max(at - 2, 0) : at + 1]
        return layout.lines[at].size < 500 and any(line.linked > 0.9 and line.size > 20 for line in above)

    return len(body.lines) > 2 and layout.size(filter(is_teaser, body.lines)) > 0.8 * body.size
