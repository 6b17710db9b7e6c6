import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from newsvoices.aggregator import reprocess
from newsvoices.aggregator.edits import correct
from newsvoices.aggregator.sections import Sections
from newsvoices.aggregator.writer import Aggregator
from newsvoices.errors import UsageError
from newsvoices.indicators import evidence
from newsvoices.indicators.queries import Correction, Paging, Query, Selection
from newsvoices.indicators.report import report
from newsvoices.schemas.events import FetchedPage
from newsvoices.settings import Settings
from newsvoices.store import outbox, retention, summaries
from newsvoices.store.database import open_store
from tests.support.articles import article_id, capture, filler, tagged, uncounted


def put(engine, *events):
    with engine.begin() as connection:
        outbox.put(connection, [FetchedPage(capture=event.capture, compressed=b"raw") for event in events])


def waiting(engine):
    with engine.begin() as connection:
        return [FetchedPage.model_validate_json(event) for _, event in outbox.take(connection, 100)]


def stories(engine):
    found = {}
    for row in evidence.articles(engine, Query(), Paging(limit=500)).items:
        found.setdefault(row.story, set()).add(row.title.removeprefix("Story "))
    return sorted(sorted(titles) for story, titles in found.items() if story)


def paragraphs(*seeds):
    return "\n".join(filler(seed, 50) for seed in seeds)


def history(rng):
    """Revisions and generations of a few articles, some of which are copies of each other."""
    return [
        uncounted(key, rng.choice(["paywalled", "http_500"]), failed=rng.random() < 0.5, **version)
        if rng.random() < 0.3
        else tagged(key, rng.choice(["F", "MM", "F?"]), body=paragraphs(*range(start, start + 8)), **version)
        for key in range(24)
        for revision, generation in rng.sample([(0, 0), (0, 1), (1, 0), (2, 0)], rng.randint(1, 3))
        for again in [{"generation": generation, "was_counted": generation > key % 2}]
        for version in [{"revision": revision, "outlet": rng.choice("AB"), **again}]
        for start in [rng.randrange(20)]
    ]


def outcome(engine):
    queries = Query(by="outlet"), Query(stories="once", rule="fq")
    return stories(engine), [report(engine, query, trusted=True) for query in queries]


@pytest.fixture
def undisturbed(tmp_path):
    """The outcome of one batch in a store of its own."""

    def run(events):
        engine = open_store(tmp_path / "undisturbed.db")
        Aggregator(engine, Settings()).write(events)
        found = outcome(engine)
        engine.dispose()
        return found

    return run


@pytest.mark.parametrize("seed", range(3))
def test_redelivery_and_disorder_change_no_figure_and_no_story(engine, write, undisturbed, seed):
    rng = random.Random(seed)
    events = history(rng)
    deliveries = events + rng.sample(events, 15)
    rng.shuffle(deliveries)
    for start in range(0, len(deliveries), 3):
        write(*deliveries[start : start + 3])
    assert stories(engine)
    assert outcome(engine) == undisturbed(events)


def test_concurrent_aggregators_and_readers_agree_with_one(store_url, engine, undisturbed):
    events = history(random.Random(7))

    def replica(seed):
        own = open_store(store_url)
        for event in random.Random(seed).sample(events, len(events)):
            Aggregator(own, Settings()).write([event])
            report(engine, Query(), trusted=True)
        own.dispose()

    with ThreadPoolExecutor(3) as replicas:
        list(replicas.map(replica, range(3)))
    assert outcome(engine) == undisturbed(events)


def test_newer_revision_replaces_but_a_paywall_or_error_never_does(write, counts):
    write(tagged(1, "F"))
    write(tagged(1, "MM", revision=1))
    write(uncounted(1, revision=2), uncounted(1, "http_500", failed=True, revision=3))
    write(tagged(1, "FFF", generation=5))
    assert counts() == (1, 0, 2, 0, 0)


def test_every_delivered_page_is_marked_done_even_a_stale_one(engine, write):
    events = [tagged(1, revision=1), tagged(1), uncounted(2)]
    put(engine, *events)
    write()
    write(*events)
    assert waiting(engine) == []


def test_failed_write_stores_nothing(engine, write, counts, monkeypatch):
    put(engine, tagged(1))
    monkeypatch.setattr(summaries, "recompute", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        write(tagged(1, "F"))
    assert (counts(), len(waiting(engine))) == ((0, 0, 0, 0, 0), 1)


def test_figures_follow_changes_in_any_block(engine, write, counts):
    size = summaries.BLOCK + 20
    write(*(tagged(number, "M", body="") for number in range(size)))
    assert counts() == (size, 0, size, 0, 0)
    write(tagged(3, "F", revision=1, title="Changed"), tagged(size - 1, "F", revision=1, title="Changed"))
    assert (counts(), counts(headline="changed")) == ((size, 2, size - 2, 0, 0), (2, 2, 0, 0, 0))
    assert [row.title for row, _ in evidence.stream(engine, Selection(source="Ana Ruiz"), "sources")] == ["Changed"] * 2


def test_trimmed_copy_is_one_story_but_shared_boilerplate_or_a_later_rerun_is_not(engine, write):
    wire = paragraphs(*range(10))
    write(
        tagged("wire", body=wire),
        tagged("trimmed", body="MADRID (Agency) - " + paragraphs(*range(8)).upper(), day="2025-03-05"),
        tagged("rerun", body=wire, day="2025-09-01"),
        *(tagged(f"own{n}", body=paragraphs(f"a{n}", f"b{n}", "about us", "subscribe")) for n in range(40)),
        *(tagged(f"notice{n}", body="Watch the video above.") for n in range(2)),
    )
    assert stories(engine) == [["trimmed", "wire"]]


def test_story_splits_when_the_article_that_joined_it_changes(engine, write):
    write(*(tagged(start, body=paragraphs(*range(start, start + 14))) for start in (0, 2, 4, 6)))
    assert stories(engine) == [["0", "2", "4", "6"]]
    write(tagged(2, revision=1), tagged(4, revision=1))
    assert stories(engine) == []


def test_outlet_counts_its_own_copy_and_several_outlets_can_count_it_once(write, ask, counts):
    days = {"A": "2025-03-03", "B": "2025-03-04", "C": "2025-03-05"}
    write(*(tagged(name, "FM"[name == "A"], body=paragraphs(1, 2, 3), outlet=name, day=days[name]) for name in "CBA"))
    assert counts() == (3, 2, 1, 0, 0)
    assert counts(stories="once") == (1, 0, 1, 0, 0)
    assert counts(stories="once", outlet=["B", "C"]) == (1, 1, 0, 0, 0)
    assert [row.articles for row in ask(stories="once", by="outlet").rows] == [1, 1, 1]
    assert (ask(stories="once").stories, ask(stories="once").coverage) == ("once", {"wire_copy": 2})


@pytest.mark.parametrize("order", [1, -1])
def test_page_whose_canonical_link_names_its_twin_counts_once(write, ask, counts, order):
    twins = [
        tagged("a", "F", title="Bridge"),
        tagged(
            "print", "M", title="Bridge", url="http://m.news.example/print/7", canonical_url="https://news.example/a/"
        ),
    ]
    for twin in twins[::order]:
        write(twin)
    assert (counts(), ask().coverage) == ((1, 1, 0, 0, 0), {"duplicate": 1})


def test_canonical_link_to_another_outlet_or_another_article_hides_nothing(write, counts):
    link = "https://news.example/a"
    write(
        tagged("a", title="Bridge"),
        tagged("b", title="Tunnel", canonical_url=link),
        tagged("c", title="Bridge", canonical_url=link, url="https://other.example/c"),
    )
    assert counts()[0] == 3


def test_reprocess_sends_the_raw_page_again_and_keeps_corrections(engine, write, counts):
    put(engine, tagged(1), uncounted(2))
    write(tagged(1, "M"), uncounted(2), uncounted(3, "http_404", failed=True))
    correct(engine, Correction(action="gender", name="Jon Arana", gender="X"))
    assert reprocess.queue(engine, Selection()) == reprocess.Queued(raw_pages=2, unavailable=1)
    assert {(page.compressed, page.capture.generation) for page in waiting(engine)} == {(b"raw", 1)}
    write(tagged(1, "FM", generation=1))
    assert counts() == (1, 1, 0, 1, 0)


def test_page_in_which_reprocessing_finds_no_article_stops_counting_whatever_is_redelivered(engine, write, ask, counts):
    first = tagged(1, "M", authors="F", revision=1)
    put(engine, first)
    write(first)

    def reprocessed(outcome):
        reprocess.queue(engine, Selection())
        write(outcome.model_copy(update={"capture": waiting(engine)[0].capture}))

    reprocessed(uncounted(1, "crashed", failed=True))
    assert counts() == (1, 0, 1, 0, 0)
    for reason in ("paywalled", "consent_wall"):
        reprocessed(uncounted(1, reason))
        write(first, tagged(1, "M"))
        assert (counts()[0], counts(rule="authors")[0], ask().coverage) == (0, 0, {reason: 1})
    reprocessed(tagged(1, "F"))
    assert counts() == (1, 1, 0, 0, 0)


def test_reprocess_after_expiry_retags_the_text_and_keeps_what_the_page_gave(engine, write, ask, counts):
    first = tagged(1, "M", authors="F", posts=4)
    put(engine, first)
    write(first)
    assert retention.expire(engine, days=1e-9) == 1
    for generation, stored in ((1, first), (2, tagged(1, "FF"))):
        assert reprocess.queue(engine, Selection()) == reprocess.Queued(texts=1)
        (page,) = waiting(engine)
        assert (page.article, page.capture.generation) == (stored.article, generation)
        write(tagged(1, "FF", generation=generation, model="2"))
        assert (counts(), counts(rule="authors")) == ((1, 2, 0, 0, 0), (1, 1, 0, 0, 0))
        assert (ask().rows[0].posts, ask().models) == (4, {"tagger": ["2"]})
    write(tagged(1, authors="MM", revision=1))
    assert counts(rule="authors") == (1, 0, 2, 0, 0)


@pytest.mark.parametrize(
    ("lang", "given", "fields", "section"),
    [
        ("es", "ECONOMIA", {}, "business"),
        ("de", "Fußball", {"categories": ["Politik"]}, "sport"),
        ("en", "Business & Finance", {}, "business"),
        ("eu", None, {"url": "https://a.example/kirolak/2025/x.html"}, "sport"),
        ("fr", None, {"url": "https://a.example/faits-divers/x/"}, "crime"),
        ("it", None, {"url": "https://sport.a.example/x"}, "sport"),
        ("en", None, {"categories": ["Ana Ruiz", "News > Health"]}, "health"),
        (None, None, {"url": "https://a.example/deportes/x"}, "sport"),
        ("en", None, {"url": "https://a.example/2025/sport"}, None),
        ("en", None, {"categories": ["World Cup"]}, "other"),
        ("en", "Puzzles", {"url": None}, "other"),
    ],
)
def test_section_comes_from_metadata_address_or_categories(lang, given, fields, section):
    assert Sections().of(capture(1, **fields), given, lang) == section


def test_users_sections_outrank_the_shipped_ones_and_apply_to_stored_articles(engine, write, tmp_path):
    path = tmp_path / "sections.toml"
    path.write_text('Football = ["Fútbol"]', "utf-8")
    write(tagged(1, section="Futbol", lang="es"), tagged(2, section="Tenis", lang="es"))
    assert reprocess.assign_sections(engine, Settings(sections=path), Selection()) == 1
    assert [evidence.article(engine, article_id(key)).section for key in (1, 2)] == ["football", "sport"]
    for text in ("football = 3", "football = ["):
        path.write_text(text)
        with pytest.raises(UsageError, match=r"sections\.toml"):
            Sections(path)


def test_reader_never_sees_a_part_of_a_transaction(engine, write, counts, monkeypatch):
    monkeypatch.setattr(summaries, "BLOCK", 2)
    write(*(tagged(number, "M") for number in range(3)))
    assert counts() == (3, 0, 3, 0, 0)
    write(tagged(3, "M"))
    read_stamps = summaries._stamps

    def stamps_and_then_a_correction(connection):
        monkeypatch.setattr(summaries, "_stamps", read_stamps)
        stamps = read_stamps(connection)
        correct(engine, Correction(action="gender", name="Jon Arana", gender="F"))
        return stamps

    monkeypatch.setattr(summaries, "_stamps", stamps_and_then_a_correction)
    assert counts() == (4, 4, 0, 0, 0)
