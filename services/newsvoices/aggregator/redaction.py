"""Takes erased people out of an article, knowing only the keys of their names."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote

import sqlalchemy as sa

from newsvoices.indicators.corrections import names, revise
from newsvoices.indicators.counting import key, words
from newsvoices.people.lexicon import lexicon
from newsvoices.schemas.articles import Voices
from newsvoices.schemas.events import TaggedArticle
from newsvoices.store.tables.results import erased_people

_BLANK = "█"
_WORD = re.compile(r"[\w\u0300-\u036f]+")


class Redactor:
    """Blanks letter for letter, so that every offset stays right."""

    def __init__(self, connection: sa.Connection) -> None:
        rows = connection.execute(erased_people.select()).all()
        self._erased = {row.person for row in rows}
        self._lengths = {row.words for row in rows}

    def redact(self, event: TaggedArticle) -> TaggedArticle:
        """The article without their names, their quotes and their counts; the same object if it has none."""
        if not self._erased:
            return event
        article, capture = event.article, event.capture
        stems = lexicon(article.lang).stems
        recognised = {name for name in names(event) if key(name) in self._erased}
        others = {word for name in names(event) - recognised for word in words(name)}
        texts = (article.title, article.text, article.section, *capture.categories)
        found = recognised.union(*(self._names_in(text or "", stems) for text in texts))
        addresses = [url for url in (capture.url, article.canonical_url) if url and any(self._in_address(url))]
        if not found and not addresses:
            return event
        parts = {word for name in found for word in words(name) if len(word) > 1} - others

        def blank(text: str) -> str:
            for name in sorted(found, key=len, reverse=True):
                text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", _BLANK * len(name), text)
            return _WORD.sub(lambda word: _BLANK * len(word[0]) if is_part(word[0]) else word[0], text)

        def is_part(word: str) -> bool:
            return not word.islower() and not parts.isdisjoint(stems("".join(words(word))))

        text, voices = blank(article.text), event.voices
        if voices:
            theirs = {place for place, source in enumerate(voices.sources) if source.name in recognised}
            for quote in voices.quotes:
                if quote.source in theirs:
                    text = text[: quote.start] + _BLANK * (quote.end - quote.start) + text[quote.end :]
            voices = _without(voices, theirs, blank)
        article = article.model_copy(
            update={
                "text": text,
                "title": article.title and blank(article.title),
                "section": article.section and blank(article.section),
                "canonical_url": None if article.canonical_url in addresses else article.canonical_url,
            }
        )
        url = None if capture.url in addresses else capture.url
        capture = capture.model_copy(update={"url": url, "categories": tuple(map(blank, capture.categories))})
        authors = tuple(author for author in event.authors if author.name not in recognised)
        event = event.model_copy(update={"capture": capture, "article": article, "authors": authors, "voices": voices})
        return revise(event, dict.fromkeys(recognised))

    def _names_in(self, text: str, stems: Callable[[str], list[str]]) -> Iterator[str]:
        """Also where the tagger saw no name, or did not know the language."""
        tokens = list(_WORD.finditer(text))
        for place, first in enumerate(tokens):
            if not first[0].islower():
                for last in (tokens[place + length - 1] for length in self._lengths if place + length <= len(tokens)):
                    start = text[first.start() : last.start()]
                    yield from (start + stem for stem in stems(last[0]) if key(start + stem) in self._erased)

    def _in_address(self, url: str) -> Iterator[bool]:
        slug = words(unquote(url).replace("_", " "))
        for length in self._lengths:
            yield from (key(" ".join(slug[place : place + length])) in self._erased for place in range(len(slug)))


def _without(voices: Voices, sources: set[int], blank: Callable[[str], str]) -> Voices:
    quotes = tuple(
        quote.model_copy(update={"speaker": quote.speaker and blank(quote.speaker)})
        for quote in voices.quotes
        if quote.source not in sources
    )
    return voices.model_copy(update={"quotes": quotes})
