import random
import re
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from newsvoices.aggregator.writer import Aggregator
from newsvoices.errors import InputError, UsageError
from newsvoices.settings import Settings
from newsvoices.style.copies import near_copies
from newsvoices.style.corpus import Sizes, build_corpus
from newsvoices.style.signatures import is_correspondent, name_key, remove_names, remove_signatures
from newsvoices.style.stored import stored_stories
from newsvoices.style.stories import Story
from tests.support.articles import tagged
from tests.support.reporters import NAMES, TOPICS, prose, stories


def build(rows, **options):
    return build_corpus([Story.from_row(row) for row in rows], Sizes(), **options)


def values(corpus, author, field, *splits):
    return {field(text) for text in corpus.texts if text.author == author and text.split in splits}


def test_training_topics_never_occur_in_held_out_text():
    corpus = build(stories())
    for author in NAMES:
        held_out = [text for text in corpus.texts if text.author == author and text.split != "train"]
        assert [text.split for text in held_out] == ["validation", "test"]
        assert not values(corpus, author, lambda text: text.topic, "train") & {text.topic for text in held_out}
        assert sum(map(len, values(corpus, author, lambda text: text.text, "train"))) >= 5000


def test_no_author_name_is_left():
    rows, rng = stories(), random.Random(0)
    for row in rows:
        name, colleague = row["author"], rng.choice(NAMES)
        plain = unicodedata.normalize("NFD", name).encode("ascii", "ignore").decode()
        address = ".".join(re.findall(r"\w+", plain.lower()))
        row["text"] = (
            f"By {plain.upper()}\nLIMA (Harbour Wire) - {row['text']} As {colleague} wrote, {name}'s view held.\n"
            f"Write to {address}@example.org or @{address.replace('.', '')} at any hour of the day or of the night.\n"
            f"{name.split()[-1]} reported from Lima, and travelled there by boat.\n(Reporting by {name}; Editing by Al)"
        )
    corpus = build(rows)
    assert {text.author for text in corpus.texts} == set(NAMES)
    for text in corpus.texts:
        assert not re.search(r"quill|pe.alba|marsh|fell|tallow|oakhurst|chidi|dagny|harbour|editing", text.text.lower())


@pytest.mark.parametrize(
    ("author", "text", "body", "place"),
    [
        ("林小舟", "新华社青川3月2日电（记者林小舟）河水退了。", "河水退了。", "青川"),
        ("林舟", "本报记者  林  舟\n本报讯 河水退了。\n（责任编辑：何岸）", "河水退了。", None),
        ("Ana Ríos", "Villamar, 3 ene (Agencia).- Bajó el río.\nANA RIOS", "Bajó el río.", "Villamar"),
        ("Al Price", "PORT ELM, Ore. — The price (of fish) fell.", "The price (of fish) fell.", "PORT ELM"),
        ("Al Price", "Port Elm, 3.6.2025 - Rain fell.", "Rain fell.", "Port Elm"),
        ("Al Price", "Rain — and more rain — fell.", "Rain — and more rain — fell.", None),
        ("Al Price", "UN-backed talks ended.", "UN-backed talks ended.", None),
        ("林舟", "记者从河务局获悉：河水退了。", "记者从河务局获悉：河水退了。", None),
    ],
)
def test_bylines_and_datelines_go_and_the_body_stays(author, text, body, place):
    assert remove_signatures(text, author) == (body, place)


@given(st.lists(st.sampled_from(["林", "舟", "Ada", "QUILL", " ", "-", "\n", "河"]), max_size=30).map("".join))
def test_removing_a_name_never_joins_another(text):
    assert not re.search(r"林舟|(?<![a-z])ada quill(?![a-z])", remove_names(text, ["林舟", "adaquill"]).lower())


@pytest.mark.parametrize(
    ("byline", "author"),
    [
        ("Quill, Ada", "Ada Quill"),
        ("José Vega y Lago", "José Vega y Lago"),
        (["林  舟"], "林  舟"),
        ("Ada Quill and Emre Tallow", None),
        ("林小舟、何岸", None),
        ("林小舟 何岸", None),
        (["Ada Quill", "Emre Tallow"], None),
        ([{"name": "Harbour Wire", "kind": "organisation"}], None),
        ([], None),
        ("--", None),
    ],
)
def test_only_one_person_is_a_single_author(byline, author):
    story = Story.from_row({"authors": byline, "text": "Rain fell."})
    assert (story.author if story.has_one_author else None) == author


def test_correspondent_is_told_from_reporter():
    assert is_correspondent("何岸", "", "（通讯员 何岸）河水退了。")
    assert not is_correspondent("何岸", "记者", "（记者 何岸）村里的通讯员说，河水退了。")


def test_each_step_counts_what_it_dropped():
    rows = stories(outlet="Harbour Post")
    one = {"author": NAMES[0], "topic": "law", "lang": "en", "text": prose("other", "law", 0)}
    rows += [
        one | {"author": list(NAMES[:2])},
        one | {"role": "Correspondent"},
        one | {"lang": "es"},
        one | {"text": "Brief."},
        one | {"text": rows[0]["text"][:700] + " And so on."},
        *stories(names=["Gil Twice"], topics=TOPICS[:2], outlet="Harbour Post"),
        *stories(names=["GIL TWICE"], topics=TOPICS[2:], outlet="Valley Times"),
        *stories(names=["Hal Seldom"], each=1),
        *stories(names=["Ida Narrow"], topics=["law"], each=12),
    ]
    corpus = build(rows)
    assert list(corpus.dropped.values())[:-1] == [1, 1, 1, 1, 1, 16, 4, 12]
    assert sum(corpus.dropped.values()) + len(corpus.texts) == len(rows)


def test_near_duplicates_never_cross_splits():
    rows = stories()
    corpus = build(rows + [row | {"topic": "briefs", "text": f"Update. {row['text'][:-200]}"} for row in rows])
    assert corpus.dropped["near-duplicate"] == len(rows)
    assert not near_copies([text.text for text in corpus.texts], spare_longest=False).any()


def test_regions_are_kept_apart_where_they_can_be():
    rows = stories(each=6)
    for number, row in enumerate(rows):
        row["region"] = "north" if row["author"] == NAMES[0] else ("north", "south", "east")[number % 3]
    corpus, regions = build(rows), {row["id"]: row["region"] for row in rows}
    assert corpus.regions_apart == len(NAMES) - 1
    for author in NAMES[1:]:
        trained = values(corpus, author, lambda text: regions[text.id], "train")
        assert not trained & values(corpus, author, lambda text: regions[text.id], "validation", "test")


def test_splits_depend_on_the_seed_and_not_on_the_order():
    rows = stories()
    assert build(rows).jsonl() == build(rows[::-1]).jsonl() != build(rows, seed=1).jsonl()


@pytest.mark.parametrize(("labelled", "origin"), [(range(0, 200, 2), "classifier"), ((), "clusters")])
def test_missing_topics_are_inferred(labelled, origin):
    rows = stories(topics=[*TOPICS, "opera", "ships"], each=3)
    corpus = build([row | {"topic": row["topic"] if number in labelled else ""} for number, row in enumerate(rows)])
    assert corpus.topics_from == origin
    assert len({(text.topic, text.id.partition("-")[0]) for text in corpus.texts}) == 6


def test_too_few_authors_name_the_step_that_lost_them():
    with pytest.raises(UsageError, match="author has too little: 24"):
        build(stories(each=1))


def test_stories_without_words_or_topics_are_refused():
    rng = random.Random(0)
    rows = [row | {"topic": None, "text": " ".join(str(rng.random()) for _ in range(60))} for row in stories()]
    with pytest.raises(UsageError, match="no words"):
        build(rows)


_ODD = st.recursive(
    st.none() | st.floats() | st.lists(st.sampled_from([*"Aé王 ,(\0\ud800", "and"])).map("".join),
    lambda inner: st.lists(inner) | st.fixed_dictionaries({"name": inner, "kind": st.just("person")}),
    max_leaves=3,
)


@given(st.sampled_from(["author", "id", "text", "topic", "date", "lang"]), _ODD)
@example("author", "Ada \ud800")
def test_any_value_in_a_row_gives_a_story_or_a_message(field, value):
    try:
        story = Story.from_row({"author": "Ada Quill", "text": "By Ada Quill\nText."} | {field: value})
    except InputError:
        return
    assert story.model_dump_json()
    if story.has_one_author:
        assert len(remove_signatures(story.text, story.author)[0]) <= len(story.text)


def test_name_key_ignores_spelling():
    assert name_key("Bruno  PEÑALBA") == name_key("bruno-penalba") != name_key("Bruno Peñalver")


def test_corpus_is_built_from_the_store(engine):
    events = [
        tagged(row["id"], authors=[(row["author"], "F")], section=row["topic"].title(), body=row["text"])
        for row in stories(topics=["sport", "health", "politics", "culture"])
    ]
    Aggregator(engine, Settings()).write([*events, tagged("unsigned"), tagged("empty", body="")])
    corpus = build_corpus(stored_stories(engine), Sizes())
    assert {text.author for text in corpus.texts} == set(NAMES)
    assert (corpus.topics_from, corpus.dropped["not by one person"]) == ("sections", 2)
