"""Makes and undoes corrections. The figures change in the same transaction."""

import datetime as dt

import sqlalchemy as sa

from newsvoices.aggregator.rows import recount
from newsvoices.errors import NotFound, UsageError
from newsvoices.indicators.answers import CorrectionRecord
from newsvoices.indicators.corrections import RECORDS, Corrections
from newsvoices.indicators.counting import key, words
from newsvoices.indicators.queries import Correction
from newsvoices.indicators.spelling import stored_spelling
from newsvoices.store.database import writing
from newsvoices.store.results import number_of
from newsvoices.store.tables.results import appearances, articles, corrections, erased_people, undone_corrections


def correct(engine: sa.Engine, correction: Correction) -> CorrectionRecord:
    """Adds a correction, which also holds for articles that arrive or are reprocessed later."""
    with writing(engine) as connection:
        if correction.article_id:
            this = articles.c.number == number_of(connection, correction.article_id)
            article_id = connection.scalar(sa.select(articles.c.article_id).where(this))
            correction = correction.model_copy(update={"article_id": article_id})
        if correction.outlet:
            outlet = stored_spelling(connection, "outlet", correction.outlet)
            correction = correction.model_copy(update={"outlet": outlet})
        _check(connection, correction)
        insert = corrections.insert().values(made_at=dt.datetime.now(dt.UTC), **correction.model_dump())
        correction_id = connection.execute(insert.returning(corrections.c.id)).scalar_one()
        recount(connection, _concerned(connection, correction))
        return _find(connection, correction_id)


def undo(engine: sa.Engine, correction_id: int) -> CorrectionRecord:
    """Withdraws a correction. It stays in the history."""
    with writing(engine) as connection:
        correction = _find(connection, correction_id)
        if not correction.undone_at:
            concerned = _concerned(connection, correction)
            connection.execute(undone_corrections.insert().values(id=correction_id, undone_at=dt.datetime.now(dt.UTC)))
            recount(connection, concerned)
        return _find(connection, correction_id)


def history(engine: sa.Engine) -> list[CorrectionRecord]:
    """Every correction, newest first."""
    with engine.connect() as connection:
        rows = connection.execute(RECORDS.order_by(corrections.c.id.desc()))
        return [CorrectionRecord(**row) for row in rows.mappings()]


def _find(connection: sa.Connection, correction_id: int) -> CorrectionRecord:
    if 0 < correction_id < 2**31 and (
        row := connection.execute(RECORDS.where(corrections.c.id == correction_id)).first()
    ):
        return CorrectionRecord(**row._mapping)
    raise NotFound(f"there is no correction {correction_id}; see `newsvoices correct history`")


def _check(connection: sa.Connection, correction: Correction) -> None:
    name, into = correction.name, correction.into
    if not _articles_with(connection, {key(name)}, correction):
        scope = correction.article_id or correction.outlet or "the store"
        raise NotFound(f"nobody is named {name!r} in {scope}; spell the whole name as an article's quotes show it")
    if into is None:
        return
    if not words(into) or connection.scalar(erased_people.select().where(erased_people.c.person == key(into))):
        raise UsageError(f"{into!r} is no name, or that of an erased person")
    rulings = Corrections(connection).in_scope(into, correction.article_id, correction.outlet)
    if key(rulings.kept_name(into)) == key(name):
        raise UsageError(f"{into!r} already counts as {name!r}; undo any merge of the two first")


def _concerned(connection: sa.Connection, correction: Correction) -> list[int]:
    return _articles_with(connection, Corrections(connection).related(correction.name), correction)


def _articles_with(connection: sa.Connection, people: set[int], scope: Correction) -> list[int]:
    query = sa.select(articles.c.number).distinct().join(appearances).where(appearances.c.person.in_(people))
    if scope.article_id:
        query = query.where(articles.c.article_id == scope.article_id)
    if scope.outlet:
        query = query.where(articles.c.outlet == scope.outlet)
    return sorted(connection.scalars(query))
