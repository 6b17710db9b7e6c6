"""What an element's tag and attributes say of the text inside it."""

import re
from functools import lru_cache

from lxml.html import HtmlElement

from newsvoices.schemas.bylines import Mark

_AUTHOR = (
    r"author(?!i[tsz])|autor(?!i[tsz])|auteur|writer|creator|contributor|journalist|reporter|redakteur|verfasser"
    r"|\bfirma\b|signature|forfatter|zuozhe"
)
_CLASS_WORDS = {
    Mark.AUTHOR | Mark.IN_AUTHOR: _AUTHOR,
    Mark.BYLINE: r"by ?line|\bby\b|postedby|writtenby|submitted",
    Mark.NAME: r"name\b|\bfn\b|vcard|\bperson\b|\buser\b",
    Mark.JOB: r"\bjob|\brole\b|position\b|designation|occupation|location",
    Mark.BIO: r"\bbio|about|profile|author ?(?:box|card|desc|info)",
    Mark.DETAILS: r"meta|\binfo|dateline|\bsource|posted|attribution",
    Mark.DATE: r"\bdate|\btime\b|timestamp|published",
    Mark.COMMENT: r"comment(?!ary|ator)|kommentare|comentario|disqus|\brepl(?:y|ies)\b|\brespond\b",
    Mark.CAPTION: r"caption|credit|copyright|photographer|\b(?:photo|foto|image|picture|figure)\b",
    Mark.TEASER: r"related|teaser|recommend|popular|trending|promo|\bmore\b|\bmost\b|latest|recent|\bcard|\bnext\b|\bprev",
    Mark.ASIDE: r"side ?bar|\baside\b|widget|\brail\b",
    Mark.MENU: r"menu|\bnav|breadcrumb|\btags?\b|categor|share|social",
    Mark.HEADER: r"head\b|header|hero",
    Mark.FOOTER: r"footer",
    Mark.QUOTE: r"quote|testimonial|tweet",
    Mark.HIDDEN: r"hidden|sr only|screen reader|modal|popup|tooltip",
}
_CLASSES = [(int(mark), re.compile(words)) for mark, words in _CLASS_WORDS.items()]
_TAG_NAMES = {
    Mark.AUTHOR | Mark.IN_AUTHOR: "address",
    Mark.LINK: "a",
    Mark.DATE: "time",
    Mark.EMPHASIS: "b strong i em",
    Mark.HEADING: "h1 h2 h3 h4 h5 h6",
    Mark.CAPTION: "figure figcaption",
    Mark.ASIDE: "aside",
    Mark.HEADER: "header",
    Mark.FOOTER: "footer",
    Mark.LIST: "li",
    Mark.QUOTE: "blockquote",
    Mark.OTHER_ARTICLE: "article",
}
_TAGS = {tag: int(mark) for mark, tags in _TAG_NAMES.items() for tag in tags.split()}
_LINK_KINDS = {
    "contact": Mark.CONTACT_LINK,
    "profile": Mark.PROFILE_LINK,
    "topic": Mark.TOPIC_LINK,
}
_LINK = re.compile(
    r"[/?&:](?:(?P<contact>(?<=:)[^/]+@|(?:www\.)?(?:twitter|x|facebook|instagram|linkedin)\.com)"
    r"|(?P<profile>(?:authors?|autor(?:en|es|e|in)?|auteurs?|by|profiles?|profil|perfil|staff|people|person(?:en)?|team"
    r"|writers?|contributors?|columnists?|journalists?|reporters?|redaktion|users?|members?)[/=]|@)"
    r"|(?P<topic>(?:tags?|category|kategorie|topics?|thema)/))"
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+")
_LABELS = ("id", "data-testid", "data-component")


def marks_of(element: HtmlElement, tag: str, classes: str) -> int:
    """The marks that an element gives to its text."""
    marks = _TAGS.get(tag, 0) | _class_marks(classes)
    for name in element.keys():  # noqa: SIM118
        if name == "href":
            if link := _LINK.search(element.get(name, "")):
                marks |= _LINK_KINDS[link.lastgroup or ""].value
        elif name in _LABELS:
            marks |= _class_marks(element.get(name, ""))
        elif name == "rel" and "author" in element.get(name, ""):
            marks |= Mark.REL_AUTHOR.value
        elif name in ("itemprop", "property"):
            marks |= _property_marks(element.get(name, ""))
    return marks


@lru_cache(maxsize=4096)
def _class_marks(classes: str) -> int:
    marks = 0
    for name in classes.split(maxsplit=12)[:12]:
        marks |= _name_marks(name[:80])
    return marks


@lru_cache(maxsize=16384)
def _name_marks(name: str) -> int:
    words = _WORD_BREAK.sub(" ", name).lower()
    return sum(mark for mark, pattern in _CLASSES if pattern.search(words))


def _property_marks(name: str) -> int:
    marks = _class_marks(name)
    return marks | Mark.MICRODATA.value if marks & Mark.AUTHOR.value else marks
