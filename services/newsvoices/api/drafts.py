"""The draft check: the sources of a text that is not yet published. Nothing is stored or logged."""

import datetime as dt
import re
import threading
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import sqlalchemy as sa
from pydantic import BeforeValidator, Field

from newsvoices.errors import UsageError
from newsvoices.indicators.corrections import Corrections
from newsvoices.indicators.queries import Request
from newsvoices.schemas.articles import Article, Capture, Voices
from newsvoices.schemas.events import TaggedArticle
from newsvoices.settings import Settings

if TYPE_CHECKING:
    from newsvoices.tagger.stage import Tagger

MAX_DRAFT_CHARACTERS = 50_000


class Draft(Request):
    """A text to check."""

    text: str = Field(min_length=1, max_length=MAX_DRAFT_CHARACTERS)
    lang: Annotated[Annotated[str, Field(max_length=20)] | None, BeforeValidator(lambda given: given or None)] = None
    """Its ISO 639-1 code. Without one, the language is detected."""


class CheckedDraft(Voices):
    """Who is quoted and named in a draft. Offsets count its characters."""

    lang: str


class DraftChecker:
    """Loads the tagger for the first draft, and checks one draft at a time."""

    def __init__(self, engine: sa.Engine, settings: Settings) -> None:
        self._engine, self._settings = engine, settings
        self._lock = threading.Lock()

    @cached_property
    def _tagger(self) -> "Tagger":
        from newsvoices.tagger.stage import Tagger

        return Tagger(self._settings)

    def check(self, draft: Draft) -> CheckedDraft:
        """Raises `InputError` for a language that the tagger does not read."""
        from newsvoices.tagger.language import text_language

        if re.fullmatch(r"(https?://\S+)?", draft.text.strip()):
            raise UsageError("there is no text; paste the draft's words, since a link is not opened")
        with self._lock:
            lang = text_language(draft.text, draft.lang)
            voices = self._tagger.voices(draft.text, lang)
        return CheckedDraft(lang=lang, **dict(self._corrected(voices)))

    def _corrected(self, voices: Voices) -> Voices:
        """A draft is at no outlet, so only the corrections that hold everywhere apply."""
        nowhere = Capture(article_id="", url=None, outlet="", captured_at=dt.datetime.now(dt.UTC))
        with self._engine.connect() as connection:
            corrected = Corrections(connection).apply(TaggedArticle(capture=nowhere, article=Article(), voices=voices))
        return corrected.voices or voices
