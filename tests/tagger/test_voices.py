import json
import textwrap
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsvoices.errors import InputError


def stories(name):
    return [json.loads(line) for line in Path(__file__).with_name(name).read_text("utf-8").splitlines()]


def sources(voices):
    return {(source.name, source.gender) for source in voices.sources}


def wanted(story):
    return {(source["name"], source["gender"]) for source in story["sources"]}


@pytest.mark.parametrize("story", stories("stories.jsonl"), ids=lambda story: story["id"])
def test_story_gives_its_sources(tagger, story):
    assert sources(tagger.voices(story["text"], story["lang"])) == wanted(story)


def test_nine_in_ten_hard_stories_give_their_sources(tagger):
    hard = stories("hard_stories.jsonl")
    wrong = [story["id"] for story in hard if sources(tagger.voices(story["text"], story["lang"])) != wanted(story)]
    assert len(wrong) <= len(hard) / 10, wrong


def test_interrupted_quote_gives_a_row_for_each_fragment_and_one_statement(tagger):
    text = "“The river,” said farmer Owen Price, “has never been this high.”"
    quotes = tagger.voices(text, "en").quotes
    assert [text[quote.start : quote.end] for quote in quotes] == ["“The river,”", "“has never been this high.”"]
    assert {(q.statement, q.kind, q.speaker, text[slice(*q.cue)]) for q in quotes} == {
        (0, "direct", "Owen Price", "said")
    }


def test_quote_kinds_follow_the_quotation_marks(tagger):
    text = "Ann Lee said the plan would fail.\nShe said that it was “a disgrace”.\n“We will fight it,” she added."
    assert [quote.kind for quote in tagger.voices(text, "en").quotes] == ["indirect", "mixed", "direct"]


def test_organisation_is_quoted_but_is_no_source(tagger):
    voices = tagger.voices("The ministry said the road would reopen on Friday.", "en")
    assert [quote.speaker_type for quote in voices.quotes] == ["org"]
    assert not voices.sources


def test_person_who_is_only_mentioned_is_among_the_people_alone(tagger):
    voices = tagger.voices("Helen Marsh said that Peter Okafor had resigned.", "en")
    assert [person.name for person in voices.people] == ["Helen Marsh", "Peter Okafor"]
    assert sources(voices) == {("Helen Marsh", "F")}


def test_surname_that_two_people_share_joins_neither(tagger):
    text = "Paul Garner and Emma Garner run the bakery.\n“Flour costs twice as much,” Garner said."
    assert sources(tagger.voices(text, "en")) == {("Garner", None)}


def test_bare_surname_is_labelled_by_the_full_name_elsewhere(tagger):
    sentence = "«Las listas de espera bajarán este año», aseguró Olaizola."
    voices = tagger.voices(f"Marta Olaizola dirige el hospital desde 2019.\n{sentence}", "es")
    assert tagger.label(sentence, "es") == "Other"
    assert (voices.sentences_f, voices.sentences_m) == (1, 0)


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_offsets_hold_after_emoji_and_in_either_form_of_accents(tagger, form):
    text = unicodedata.normalize(form, "🎉👩‍👩‍👧 Éxito total.\n«Volveré mañana», afirmó Begoña Muñoz.")
    (quote,) = tagger.voices(text, "es").quotes
    assert unicodedata.normalize("NFC", text[quote.start : quote.end]) == "«Volveré mañana»"
    assert (unicodedata.normalize("NFC", text[slice(*quote.speaker_span)]), quote.gender) == ("Begoña Muñoz", "F")


def test_quote_at_the_end_of_a_very_long_line_is_found(tagger):
    text = "rain fell on the hills all day, " * 3200 + "and so it ended. “We are soaked,” said Ruth Cole."
    quote = tagger.voices(text, "en").quotes[-1]
    assert (text[quote.start : quote.end], quote.speaker) == ("“We are soaked,”", "Ruth Cole")


@pytest.mark.parametrize(("text", "lang", "cause"), [("Hej.", "sv", "'sv'"), ("a" * 1_000_001, "en", "limit")])
def test_unknown_language_and_oversized_text_are_refused(tagger, text, lang, cause):
    with pytest.raises(InputError, match=cause):
        tagger.voices(text, lang)


WORDS = (
    "“ ” « » \" ' ’ s , . : ? - ( ) said dijo esan du Ana Gil Mr J Etxeberriak de la she the minister of and \n \n 🎉 é"
)


@given(
    st.lists(st.sampled_from([*WORDS.split(" "), *[" "] * 25]), max_size=80).map("".join) | st.text(max_size=60),
    st.sampled_from(["en", "es", "eu", "de"]),
)
def test_any_text_gives_offsets_within_it(tagger, text, lang):
    voices = tagger.voices(text, lang)
    for quote in voices.quotes:
        assert 0 <= quote.start < quote.end <= len(text)
        assert quote.source is None or voices.sources[quote.source].gender == quote.gender
    assert tagger.label(text, lang) in ("F", "M", "Other")


def test_pronoun_for_someone_unnamed_does_not_change_the_speakers_gender(tagger):
    text = "The suspect was arrested at dawn.\nJane Porter said he would be charged on Monday."
    assert sources(tagger.voices(text, "en")) == {("Jane Porter", "F")}


def test_unfamiliar_name_counts_for_neither_gender(tagger):
    voices = tagger.voices("«La sequía ha acabado con la cosecha», lamenta Zorvantio Quintana.", "es")
    assert (sources(voices), voices.sentences_f, voices.sentences_m) == ({("Zorvantio Quintana", None)}, 0, 0)


@pytest.mark.parametrize("width", range(50, 81, 3))
def test_wrapped_lines_give_the_same_sources(tagger, width):
    text = (
        "The river rose through the night and closed both of the bridges to the old town. “We have never seen it so "
        "high,” said Helen Marsh, who farms the land beside it. The council will meet on Monday to decide what can be "
        "done for the families that had to leave, according to Owen Price."
    )
    assert sources(tagger.voices(textwrap.fill(text, width), "en")) == sources(tagger.voices(text, "en"))
