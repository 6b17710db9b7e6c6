"""Editors' corrections, laid over the tagger's output whenever an article is counted or shown."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from newsvoices.indicators.counting import key
from newsvoices.schemas.articles import Author, Person, Quote, Voices
from newsvoices.schemas.events import TaggedArticle
from newsvoices.store.tables.results import corrections, undone_corrections

RECORDS = sa.select(corrections, undone_corrections.c.undone_at).outerjoin(undone_corrections)


class Corrections:
    """The corrections in force. The narrowest scope wins, and within a scope the latest."""

    def __init__(self, connection: sa.Connection, *, of_single_articles: bool = True) -> None:
        self._by_name: defaultdict[int, list[sa.Row[Any]]] = defaultdict(list)
        self._merged: defaultdict[int, set[int]] = defaultdict(set)
        for row in connection.execute(RECORDS.where(undone_corrections.c.id.is_(None))):
            if of_single_articles or not row.article_id:
                self._by_name[key(row.name)].append(row)
                if row.into:
                    self._merged[key(row.name)].add(key(row.into))
                    self._merged[key(row.into)].add(key(row.name))

    def related(self, name: str) -> set[int]:
        """The key of a name, and of every name that merges join to it in any scope."""
        found, waiting = set[int](), {key(name)}
        while waiting:
            found |= waiting
            waiting = {other for person in waiting for other in self._merged.get(person, ())} - found
        return found

    def spellings(self, name: str) -> set[str]:
        """A name, and those that count as the same person everywhere."""
        everywhere = self.in_scope(name, None, None)
        rows = [row for person in self.related(name) for row in self._by_name.get(person, ()) if row.into]
        kept = key(everywhere.kept_name(name))
        return {name} | {one for row in rows for one in (row.name, row.into) if key(everywhere.kept_name(one)) == kept}

    def in_scope(self, name: str, article_id: str | None, outlet: str | None) -> "Rulings":
        """What has been said of a name and its related names, as seen from an article or an outlet."""
        return Rulings(
            row
            for person in self.related(name)
            for row in self._by_name.get(person, ())
            if row.article_id in (None, article_id) and row.outlet in (None, outlet)
        )

    def apply(self, event: TaggedArticle) -> TaggedArticle:
        """The article as the editors would have it."""
        rulings = {
            name: self.in_scope(name, event.capture.article_id, event.capture.outlet)
            for name in names(event)
            if key(name) in self._by_name or key(name) in self._merged
        }
        if not rulings:
            return event
        return revise(event, {name: ruling.changes(name) for name, ruling in rulings.items()})


class Rulings:
    """Corrections that all apply."""

    def __init__(self, rows: Iterable[sa.Row[Any]]) -> None:
        self._rows = sorted(rows, key=lambda row: (bool(row.article_id), bool(row.outlet), row.id))

    def kept_name(self, name: str) -> str:
        """Where the merges lead. Of merges that would form a circle, the weakest is passed over."""
        merges: dict[int, str] = {}

        def follow(name: str) -> str:
            while key(name) in merges:
                name = merges[key(name)]
            return name

        for row in reversed(self._rows):
            if row.into and key(row.name) not in merges and key(follow(row.into)) != key(row.name):
                merges[key(row.name)] = row.into
        return follow(name)

    def changes(self, name: str) -> dict[str, Any] | None:
        """The fields to change in whoever has this name, or None if they are not a person."""
        kept = self.kept_name(name)
        verdicts = [row for row in self._rows if not row.into and key(self.kept_name(row.name)) == key(kept)]
        if not verdicts:
            return {"name": kept}
        if verdicts[-1].action == "not_person":
            return None
        return {
            "name": kept,
            "kind": "person",
            "gender": verdicts[-1].gender,
            "evidence": f"correction {verdicts[-1].id}",
        }


def names(event: TaggedArticle) -> set[str]:
    """Of its authors, its sources and the people whom it names."""
    voices = event.voices or Voices()
    everyone: Sequence[Author | Person] = (*event.authors, *voices.sources, *voices.people)
    return {person.name for person in everyone if person.name}


Changes = dict[str, dict[str, Any] | None]
"""By name: the fields to change, or None for one who is not a person."""


def revise(event: TaggedArticle, changes: Changes) -> TaggedArticle:
    """The article with those changes. People who come to share a name become one."""
    authors: dict[int, Author] = {}
    for author in event.authors:
        change = changes.get(author.name, {})
        author = Author(name=author.name, kind="organisation") if change is None else author.model_copy(update=change)
        if key(author.name) not in authors or authors[key(author.name)].gender is None:
            authors[key(author.name)] = author
    voices = event.voices
    if voices:
        sources, places = _revise_people(voices.sources, changes)
        quotes = tuple(_attribute(quote, sources, places) for quote in voices.quotes)
        people, _ = _revise_people(voices.people, changes)
        voices = voices.model_copy(update={"sources": sources, "quotes": quotes, "people": people})
    return event.model_copy(update={"authors": tuple(authors.values()), "voices": voices})


def _revise_people(people: Sequence[Person], changes: Changes) -> tuple[tuple[Person, ...], dict[int, int]]:
    """Those who remain, and the new place of each by their old one."""
    kept: list[Person] = []
    places: dict[int, int] = {}
    changed: dict[int, int] = {}
    for old, person in enumerate(people):
        change = changes.get(person.name or "", {})
        if change is None:
            continue
        person = Person(**person.model_dump() | change)
        place = places[old] = changed.setdefault(key(change["name"]), len(kept)) if change else len(kept)
        if place == len(kept):
            kept.append(person)
        elif kept[place].gender is None:
            kept[place] = person
    return tuple(kept), places


def _attribute(quote: Quote, sources: Sequence[Person], places: dict[int, int]) -> Quote:
    if quote.source is None:
        return quote
    if quote.source not in places:
        return quote.model_copy(update={"source": None, "speaker_type": "org", "gender": None})
    source = sources[places[quote.source]]
    return quote.model_copy(
        update={"source": places[quote.source], "speaker": source.name or quote.speaker, "gender": source.gender}
    )
