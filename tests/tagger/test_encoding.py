import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsvoices.tagger.segments import whole_sentence

WORDS = ["a", "said", "Ana", "“", "”", ",", "Donaudampfschifffahrtsgesellschaftskapitänin", "日本語"]


@pytest.mark.parametrize("repeats", [1, 30])
@settings(derandomize=True, max_examples=50, deadline=None)
@given(words=st.lists(st.sampled_from(WORDS), min_size=1, max_size=30))
def test_windows_fit_the_model_and_answer_for_each_word_once(tagger, repeats, words):
    encoder, sentence = tagger.model.encoder, whole_sentence(" ".join(words * repeats))
    windows = encoder.windows(sentence, "en")
    assert all(len(window.features) == len(window.pieces) <= 192 for window in windows)
    capitalised = [bool(window.features[first] & 2) for window in windows for first in window.firsts]
    assert capitalised == [word[0].isupper() for word in sentence.words]
