import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsvoices.tagger.segments import split_sentences


@pytest.mark.parametrize(
    ("lang", "sentences"),
    [
        ("en", ["Dr. Lee met J. R. Okonjo in the U.S. on Monday.", "They talked."]),
        ("en", ["“It is over. We lost,” she said.", "Nobody clapped."]),
        ("en", ["The players' union won't wait.", "It's late."]),
        ("es", ["¿Vendrá?", "«Sí. Mañana», dijo la Sra. Gil."]),
        ("de", ["Am 3. Mai kam sie.", "„Endlich“, sagte er."]),
    ],
)
def test_sentences_end_where_a_reader_would_end_them(lang, sentences):
    found = split_sentences(" ".join(sentences), lang)
    assert [sentence.phrase(range(len(sentence.words))) for sentence in found] == sentences


@given(st.text(alphabet="aB1 .?\n\r“”«»\"'’„:,é"))
def test_every_character_but_space_is_in_exactly_one_word(text):
    words = [text[start:end] for sentence in split_sentences(text, "en") for start, end in sentence.spans]
    assert "".join(words) == "".join(text.split())
