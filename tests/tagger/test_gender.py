import pytest

from newsvoices.people.gender import Clue, judge


@pytest.mark.parametrize(
    ("name", "lang", "gender"),
    [
        ("Andrea Rossi", "it", "M"),
        ("Andrea Ruiz", "es", "F"),
        ("Joan Puig", "ca", "M"),
        ("Joan Smith", "en", "F"),
        ("Ane Lasa", "eu", "F"),
        ("Jean-Marie Petit", "fr", "M"),
        ("Camille Roux", "fr", None),
        ("J. Okonjo", "en", None),
        ("Qzxyra Smith", "en", None),
        ("James", "en", None),
    ],
)
def test_given_name_is_read_by_the_local_table(name, lang, gender):
    assert judge(name, lang)[0] == gender


def test_what_the_text_says_outranks_the_name():
    assert judge("John Smith", "en", [Clue("F", "pronoun", "she")]) == ("F", "pronoun: she")


def test_pronouns_that_may_be_anothers_never_outrank_the_name():
    assert judge("Mary Smith", "en", [Clue("M", "nearby pronoun", "his")] * 9) == ("F", "given name: Mary")


def test_equal_evidence_both_ways_gives_unknown():
    assert judge(None, "en", [Clue("F", "pronoun", "she"), Clue("M", "pronoun", "he")]) == (
        None,
        "conflicting evidence",
    )
