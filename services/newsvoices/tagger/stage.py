"""The tagger service."""

from collections.abc import Iterator, Mapping, Sequence

from newsvoices import languages
from newsvoices.errors import InputError
from newsvoices.people.lexicon import lexicon
from newsvoices.schemas.articles import Voices
from newsvoices.schemas.events import BylinedArticle, TaggedArticle
from newsvoices.settings import Settings
from newsvoices.stage import Outcome, Skipped
from newsvoices.tagger.decoding import Label, Reading, read_scores
from newsvoices.tagger.model import TaggerModel
from newsvoices.tagger.segments import Sentence, split_sentences, whole_sentence
from newsvoices.tagger.voices import find_voices

MAX_CHARACTERS = 1_000_000


class Tagger:
    """Finds who is quoted in each article, and their gender."""

    def __init__(self, settings: Settings) -> None:
        self.model = TaggerModel(settings)
        self.provider = self.model.provider

    @property
    def models(self) -> Mapping[str, str]:
        return {"tagger": self.model.version}

    def process(self, events: Sequence[BylinedArticle], /) -> list[Outcome[TaggedArticle]]:
        readable = {
            place: (split_sentences(event.article.text, lang), lang)
            for place, event in enumerate(events)
            if (lang := event.article.lang) and _is_known(lang) and len(event.article.text) <= MAX_CHARACTERS
        }
        readings = self._read(list(readable.values()))
        voices = {place: find_voices(next(readings), lang) for place, (_, lang) in readable.items()}
        return [self._tag(event, voices.get(place)) for place, event in enumerate(events)]

    def voices(self, text: str, lang: str) -> Voices:
        """The quotes, sources and people of one text."""
        _check(text, lang)
        return find_voices(next(self._read([(split_sentences(text, lang), lang)])), lang)

    def label(self, sentence: str, lang: str) -> Label:
        """F or M for a sentence that quotes someone whose gender it shows, and otherwise Other."""
        _check(sentence, lang)
        whole = whole_sentence(sentence)
        return next(self._read([([whole], lang)]))[0].label if whole.words else "Other"

    def _read(self, texts: Sequence[tuple[Sequence[Sentence], str]]) -> Iterator[list[Reading]]:
        for (sentences, lang), scores in zip(texts, self.model.score(texts), strict=True):
            yield read_scores(sentences, scores, lexicon(lang).head_last)

    def _tag(self, event: BylinedArticle, voices: Voices | None) -> Outcome[TaggedArticle]:
        if len(event.article.text) > MAX_CHARACTERS:
            return Skipped("too_long", date=event.article.date, lang=event.article.lang)
        return TaggedArticle(**{**dict(event), "models": {**event.models, **self.models}}, voices=voices)


def _is_known(lang: str) -> bool:
    return bool(languages.table(lang, "sentences"))


def _check(text: str, lang: str) -> None:
    if not _is_known(lang):
        known = ", ".join(languages.tables("sentences"))
        raise InputError(f"the language {lang!r} is not one that the tagger reads ({known})")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}; split it")
