import zlib

import pytest
import sqlalchemy as sa

from newsvoices.aggregator.edits import correct, history, undo
from newsvoices.aggregator.erasure import erase_article, erase_person
from newsvoices.errors import NotFound, UsageError
from newsvoices.indicators import audits, evidence
from newsvoices.indicators.counting import words
from newsvoices.indicators.queries import Correction, Selection, TrueSource
from newsvoices.indicators.report import choices
from newsvoices.schemas.events import FetchedPage
from newsvoices.schemas.faults import DeadLetter
from newsvoices.store import dead_letters, outbox
from newsvoices.store.database import upsert
from newsvoices.store.results import digest
from newsvoices.store.tables import metadata
from newsvoices.store.tables.crawl import urls
from tests.support.articles import CAPTURED, article_id, filler, tagged


@pytest.fixture
def edit(engine):
    return lambda action, name, **fields: correct(engine, Correction(action=action, name=name, **fields)).id


def deliver(engine, write, *events):
    """With a raw page and a dead letter that hold the text, and the crawler's link and another that led to it."""
    with engine.begin() as connection:
        outbox.put(connection, [FetchedPage(capture=event.capture, article=event.article) for event in events])
        letters = [DeadLetter(capture=e.capture, stage="tagger", reason="x", detail=e.article.text) for e in events]
        dead_letters.put(connection, letters)
        common = {"feed_id": "", "host": "", "categories": [], "queued_at": CAPTURED}
        links = [
            {"id": article_id(url), "url": url, "location": url, "checksum": digest(capture.url), **common} | own
            for capture in (event.capture for event in events)
            for url, own in ((capture.url, {"id": capture.article_id}), (f"{capture.url}/short", {}))
        ]
        connection.execute(upsert(connection, urls).on_conflict_do_nothing(), links)
    write(*events)


def stored_words(engine):
    """Every word in every table, compressed or not."""
    found = set()
    with engine.connect() as connection:
        for table in metadata.sorted_tables:
            for value in (value for row in connection.execute(sa.select(table)) for value in row):
                if isinstance(value, bytes):
                    value = (
                        zlib.decompress(value) if value.startswith(b"x\x01") and table.name == "documents" else value
                    )
                    value = value.decode(errors="replace")
                found.update(words(str(value).replace("\\n", " ")))
    return found


def test_narrowest_correction_wins_and_undo_restores(engine, write, edit, counts):
    write(*(tagged(n, ["Sam Reed"], authors=["Sam Reed"], outlet="AAB"[n]) for n in range(3)))
    narrow = edit("gender", "Sam Reed", gender="X", article_id="https://news.example/0")
    edit("gender", "Sam Reed", gender="M", outlet="A")
    everywhere = edit("gender", "SAM  réed", gender="F", note="asked her")
    for rule in ("sources", "quotes", "mentions", "authors"):
        assert counts(rule=rule) == (3, 1, 1, 1, 0)
    assert counts(byline="women")[0] == 1
    assert evidence.article(engine, article_id(0)).quotes[0].evidence == f"correction {narrow}"
    for correction in (narrow, everywhere, everywhere):
        undo(engine, correction)
    assert counts() == (3, 0, 2, 0, 1)
    assert [(one.note, bool(one.undone_at)) for one in history(engine)] == [
        ("asked her", True),
        (None, False),
        (None, True),
    ]


def test_correction_holds_for_later_articles_and_revisions(write, edit, counts):
    write(tagged(1, "M"))
    edit("gender", "Jon Arana", gender=None)
    write(tagged(1, "FM", revision=1), tagged(2, "M"))
    assert counts() == (2, 1, 0, 0, 2)


def test_merged_names_are_one_person_with_one_gender(engine, write, edit, counts):
    write(tagged(1, [("Ruiz", None), "Ana Ruiz"]), tagged(2, [("Ruiz", None)]), tagged(3, ["Ana Ruiz"]))
    merge = edit("merge", "Ruiz", into="Ana Ruiz")
    assert (counts(), counts(rule="quotes")) == ((3, 2, 0, 0, 1), (3, 3, 0, 0, 1))
    assert [(one.name, one.articles) for one in evidence.most_quoted(engine, Selection()).people] == [("Ana Ruiz", 3)]
    edit("gender", "Ana Ruiz", gender="X")
    assert counts(source="Ana Ruiz") == (3, 0, 0, 3, 0)
    with pytest.raises(UsageError, match="already counts as"):
        edit("merge", "Ana Ruiz", into="Ruiz")
    undo(engine, merge)
    assert counts() == (3, 0, 0, 2, 2)


def test_merges_of_different_scopes_that_form_a_circle_still_give_one_person(write, edit, counts):
    write(tagged(1, "FF", outlet="A"))
    edit("merge", "Ana Ruiz", into="Maite Etxeberria", outlet="A")
    edit("merge", "Maite Etxeberria", into="Ana Ruiz")
    assert counts() == (1, 1, 0, 0, 0)


def test_name_that_is_no_person_leaves_every_count_and_others_keep_their_quotes(engine, write, edit, counts):
    write(tagged(1, [("Morgan Stanley", "M"), "Ana Ruiz"], authors=[("Morgan Stanley", "M")]))
    edit("not_person", "Morgan Stanley")
    assert {counts(rule=rule) for rule in ("sources", "quotes", "mentions")} == {(1, 1, 0, 0, 0)}
    found = evidence.article(engine, article_id(1))
    assert [(quote.speaker_type, quote.gender) for quote in found.quotes] == [("org", None), ("person", "F")]
    assert (found.byline, found.authors[0].kind) == ("none", "organisation")


def test_mistyped_correction_is_refused_and_not_stored(engine, write, edit):
    write(tagged(1, "F"))
    with pytest.raises(NotFound, match="nobody is named"):
        edit("gender", "Anna Ruiz", gender="M")
    with pytest.raises(NotFound, match="no article has the id"):
        edit("gender", "Ana Ruiz", gender="M", article_id="7")
    with pytest.raises(UsageError, match="no outlet 'Harbor'"):
        edit("gender", "Ana Ruiz", gender="M", outlet="Harbor")
    for missing in (1, 10**30):
        with pytest.raises(NotFound):
            undo(engine, missing)
    assert history(engine) == []


def test_erased_article_leaves_no_trace_and_a_replay_does_not_bring_it_back(engine, write, edit, ask, counts):
    doomed = tagged("secret", "F", body=filler(1, 300), outlet="Hidden", title="Scandal")
    deliver(engine, write, doomed, tagged(2, "M", body=filler(1, 300)))
    edit("gender", "Ana Ruiz", gender="X", article_id=article_id("secret"))
    audit = audits.draw(engine, Selection())
    audits.label(
        engine, audit.id, {item.item: [TrueSource(name=item.tagged[0].name)] for item in audits.items(engine, audit.id)}
    )
    assert erase_article(engine, "https://www.news.example/secret?utm_source=mail").articles == 1
    deliver(engine, write, doomed, tagged("secret", "F", revision=9))
    assert (counts(), ask().coverage, choices(engine).outlets) == ((1, 0, 1, 0, 0), {}, ["Harbour Post"])
    assert evidence.article(engine, article_id(2)).story is None
    assert stored_words(engine) & {"ruiz", "secret", "hidden", "scandal", "arana", "short"} == {"arana", "short"}
    with pytest.raises(NotFound):
        erase_article(engine, "never-seen")


def test_erased_person_leaves_no_trace_even_in_articles_that_arrive_later(engine, write, edit, counts):
    events = [
        tagged("gotzone-sagardui-says", [("Gotzone Sagardui", "F"), "Jon Arana"], lang="eu", title="Sagarduik dio"),
        tagged(2, authors=[("Gotzone Sagardui", "F")]),
        tagged(3, body="Ministeri\nGOTZONE SAGARDUI puhui. Sagardui lähti.", lang="fi", supported=False),
        tagged(4, [("G. Sagardui Goikoetxea", "F")], said="whispered"),
        tagged(5, "F", body="Gotzon stayed."),
    ]
    deliver(engine, write, *events)
    edit("merge", "G. Sagardui Goikoetxea", into="Gotzone Sagardui")
    edit("gender", "Ana Ruiz", gender="F", note="as Gotzone Sagardui told us")
    audit = audits.draw(engine, Selection())
    audits.label(engine, audit.id, {1: [TrueSource(name="Gotzone Sagardui", gender="F")]})
    audits.draw(engine, Selection(author="Gotzone Sagardui"))
    assert erase_person(engine, "gotzone sagardui").articles == 4
    deliver(engine, write, *events, tagged(6, [("Gotzone Sagardui", "F")]))
    assert (counts(), counts(rule="authors")) == ((5, 1, 1, 0, 0), (6, 0, 0, 0, 0))
    assert not stored_words(engine) & {"gotzone", "sagardui", "sagarduik", "goikoetxea", "whispered"}
    kept = evidence.article(engine, events[0].capture.article_id)
    assert [(quote.speaker, quote.text) for quote in kept.quotes] == [
        ("Jon Arana", "We will open the new bridge in May")
    ]
    assert evidence.article(engine, article_id(5)).text == events[4].article.text


def test_erasing_a_person_spares_a_relative(engine, write):
    write(tagged(1, ["Ana Ruiz", ("Pedro Ruiz", "M")]))
    erase_person(engine, "Ana Ruiz")
    found = evidence.article(engine, article_id(1))
    assert ("Pedro Ruiz" in found.text, "Ana" in found.text, found.men, found.women) == (True, False, 1, 0)


def test_erasing_a_person_loses_no_revision_that_is_still_on_its_way(engine, write):
    deliver(engine, write, tagged(1, "F"))
    with engine.begin() as connection:
        outbox.put(connection, [FetchedPage(capture=tagged(1, revision=1).capture)])
    erase_person(engine, "Ana Ruiz")
    with engine.connect() as connection:
        assert outbox.unfinished(connection) == 1
