"""Measures the tagger's errors on a user's own articles, and corrects the share of women for them.

An audit sees articles without the corrections made to single articles. Those are often made while labelling, and
would hide errors that the other articles still hold.
"""

import datetime as dt
import random
import secrets
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import sqlalchemy as sa

from newsvoices.errors import NotFound, UsageError
from newsvoices.indicators import intervals
from newsvoices.indicators.answers import Accuracy, Audit, AuditItem, AuditResult
from newsvoices.indicators.corrections import Corrections
from newsvoices.indicators.counting import key, words
from newsvoices.indicators.queries import Selection, TrueSource
from newsvoices.indicators.selection import Selected, listings
from newsvoices.schemas.articles import Person, Voices
from newsvoices.schemas.base import Gender
from newsvoices.store import summaries
from newsvoices.store.database import writing
from newsvoices.store.results import load
from newsvoices.store.tables import results as tables
from newsvoices.store.tables.results import audit_items

LARGEST_SAMPLE = 2000
MOST_SOURCES = 200

_AUDITS = (
    sa.select(tables.audits, sa.func.count().label("size"), sa.func.count(audit_items.c.labels).label("labelled"))
    .join(audit_items)
    .group_by(tables.audits.c.id)
)


def draw(engine: sa.Engine, selection: Selection, size: int = 100, seed: int | None = None) -> Audit:
    """A simple random sample. Its items are in random order, so the first few of them are one too."""
    seed = secrets.randbits(31) if seed is None else seed
    if not 1 <= size <= LARGEST_SAMPLE or not 0 <= seed < 2**63:
        raise UsageError(f"an audit has 1 to {LARGEST_SAMPLE:,} articles, and a seed from 0 to 2**63 - 1")
    with engine.connect() as connection, summaries.current(connection, *listings(selection)) as summary:
        selected = Selected(connection, summary, selection)
        counted = selected.counted()
        ordered = counted[np.argsort(selected.order(counted), kind="stable")]
    if not len(counted):
        raise UsageError("no counted article is in that selection, so there is nothing to audit")
    sample = ordered[random.Random(seed).sample(range(len(ordered)), min(size, len(ordered)))].tolist()
    with writing(engine) as connection:
        insert = tables.audits.insert().values(
            drawn_at=dt.datetime.now(dt.UTC),
            selection=selection.model_dump(mode="json", include=set(Selection.model_fields), exclude_defaults=True),
            seed=seed,
            newest=int(counted.max()),
        )
        audit_id = connection.execute(insert.returning(tables.audits.c.id)).scalar_one()
        rows = [{"audit": audit_id, "item": item, "number": number} for item, number in enumerate(sample, 1)]
        connection.execute(audit_items.insert(), rows)
        return _find(connection, audit_id)


def audits(engine: sa.Engine) -> list[Audit]:
    """Newest first."""
    with engine.connect() as connection:
        return [Audit(**row) for row in connection.execute(_AUDITS.order_by(tables.audits.c.id.desc())).mappings()]


def items(engine: sa.Engine, audit_id: int) -> list[AuditItem]:
    """The articles of an audit, with any labels."""
    with engine.connect() as connection:
        return [item for _, item in _items(connection, _find(connection, audit_id).id)]


def label(engine: sa.Engine, audit_id: int, labels: Mapping[int, Sequence[TrueSource]]) -> Audit:
    """Sets every true source of some items; none means that the article quotes nobody. All are stored, or none."""
    with writing(engine) as connection:
        of_audit = audit_items.c.audit == _find(connection, audit_id).id
        drawn = set(connection.scalars(sa.select(audit_items.c.item).where(of_audit)))
        erased = set(connection.scalars(sa.select(tables.erased_people.c.person)))
        for item, sources in labels.items():
            if item not in drawn:
                raise NotFound(f"audit {audit_id} has no item {item}")
            if len(sources) > MOST_SOURCES:
                raise UsageError(f"item {item} is given more than {MOST_SOURCES} sources")
            values = [source.model_dump() for source in sources if key(source.name or "") not in erased]
            connection.execute(audit_items.update().where(of_audit, audit_items.c.item == item).values(labels=values))
        return _find(connection, audit_id)


def result(engine: sa.Engine, audit_id: int) -> AuditResult:
    """The labels against what the store now holds, so that an audit also measures a newer model."""
    with engine.connect() as connection:
        audit = _find(connection, audit_id)
        newest = connection.execute(
            sa.select(tables.audits.c.newest).where(tables.audits.c.id == audit_id)
        ).scalar_one()
        labelled = {number: item for number, item in _items(connection, audit_id) if item.labels is not None}
        with summaries.current(connection, *listings(audit.selection)) as summary:
            selected = Selected(connection, summary, audit.selection)
            counted = selected.counted()
            counted = counted[counted <= newest]
            women, men, other, _ = (counts.sum() for counts in selected.counts(counted))
    tagged, actual, correct = Counter[Gender | None](), Counter[Gender | None](), Counter[Gender | None]()
    errors = []
    for number in np.intersect1d(counted, list(labelled), assume_unique=True).astype(int).tolist():
        found, true = labelled[number].tagged, labelled[number].labels or []
        theirs, ours = Counter(person.gender for person in true), Counter(person.gender for person in found)
        errors.append((theirs["F"] - ours["F"], len(true) - theirs[None] - len(found) + ours[None]))
        actual += theirs
        tagged += ours
        correct.update(one.gender for one, other in pairs(found, true) if one and other and one.gender == other.gender)

    def accuracy(gender: Gender) -> Accuracy:
        right, found, true = correct[gender], tagged[gender], actual[gender]
        precision, recall = right / found if found else None, right / true if true else None
        return Accuracy(tagged=found, actual=true, correct=right, precision=precision, recall=recall)

    known = women + men + other
    estimate = intervals.corrected_share(women, known, len(counted), errors)
    return AuditResult(
        audit=audit,
        articles=len(counted),
        women=accuracy("F"),
        men=accuracy("M"),
        share_women=women / known if known else None,
        corrected_share=estimate and estimate.value,
        ci_low=estimate and estimate.low,
        ci_high=estimate and estimate.high,
    )


def pairs(tagged: Sequence[Person], true: Sequence[TrueSource]) -> list[tuple[Person | None, TrueSource | None]]:
    """Each tagged source with the true one who is the same person, if any, and then the true ones that were missed."""
    left, matches = dict(enumerate(true)), dict[int, TrueSource]()
    tests: list[Callable[[set[str], set[str], bool], bool]] = [
        lambda one, other, same_gender: one == other and same_gender,
        lambda one, other, _: one == other,
        lambda one, other, _: bool(one and other) and (one < other or other < one),
    ]
    for same in tests:
        for place, person in enumerate(tagged):
            for index, source in left.items():
                names = set(words(person.name or "")), set(words(source.name or ""))
                if place not in matches and same(*names, person.gender == source.gender):
                    matches[place] = left.pop(index)
                    break
    return [
        *((person, matches.get(place)) for place, person in enumerate(tagged)),
        *((None, one) for one in left.values()),
    ]


def _find(connection: sa.Connection, audit_id: int) -> Audit:
    if 0 < audit_id < 2**31 and (row := connection.execute(_AUDITS.where(tables.audits.c.id == audit_id)).first()):
        return Audit(**row._mapping)
    raise NotFound(f"there is no audit {audit_id}; see `newsvoices audit list`")


def _items(connection: sa.Connection, audit_id: int) -> Iterator[tuple[int, AuditItem]]:
    query = audit_items.select().where(audit_items.c.audit == audit_id).order_by(audit_items.c.item)
    drawn = {row.number: row for row in connection.execute(query)}
    corrections = Corrections(connection, of_single_articles=False)
    for stored in load(connection, drawn):
        row, event = drawn[stored.row.number], corrections.apply(stored.event)
        item = AuditItem(
            item=row.item,
            article_id=event.capture.article_id,
            url=event.capture.url,
            title=event.article.title,
            text=event.article.text,
            tagged=list((event.voices or Voices()).sources),
            labels=row.labels,
        )
        yield row.number, item
