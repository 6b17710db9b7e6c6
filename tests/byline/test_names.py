"""Cleaning, seen through imported bylines, which skip the ranker."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsvoices.extractor.candidates import given_candidate
from newsvoices.schemas.articles import Article


def authors(byliner, text, lang="en"):
    return byliner.authors(Article(lang=lang), [given_candidate(text)])


def names(byliner, text, lang="en"):
    return [author.name for author in authors(byliner, text, lang)]


@pytest.mark.parametrize(
    "name",
    [
        "Libby Byrne",
        "Andy Sandford",
        "Tyler G. Ashworth",
        "J.R. McAllister",
        "Jessica Silver-Greenway",
        "Siobhán O’Dwyer",
        "Ursula von der Heide",
        "Jan van den Berg",
        "María José de la Vereda",
        "Edwin Hale Jr.",
        "April Holloway",
        "Theresa May",
        "Lee Jae Min",
        "Md Rafiq Hossain",
        "Thomas More",
        "Christopher Guest",
        "Emily Post",
        "Sid Marlowe",
        "Aishwarya Rai",
        "Alice St. Clair",
        "Łukasz Żółtowski",
        "Nguyễn Thị Hương",
        "DeShawn LaRue III",
    ],
)
def test_a_name_is_not_harmed(byliner, name):
    assert [(a.name, a.kind) for a in authors(byliner, f"By {name}")] == [(name, "person")]


@pytest.mark.parametrize(
    "byline",
    [
        "BY: Nora Quill",
        "Written by Nora Quill on March 3, 2024",
        "By Nora Quill May 5, 2024 9:30 AM EST",
        "Nora Quill, Senior Political Correspondent",
        "Nora Quill Staff Writer",
        "Nora Quill, Middle East Editor",
        "By Political Editor Nora Quill",
        "By Nora Quill in Cape Town",
        "Nora Quill, Berlin",
        "By Nora Quill for The Wexmoor Courier",
        "Nora Quill, Wexmoor Courier",
        "nquill@courier.example (Nora Quill)",
        "Nora Quill | @noraquill | https://courier.example/nora | 555-0142",
        "Dr. Nora Quill, PhD, M.P.H.",
        "Quill, Nora",
        "Nora\u00a0Qu\u00adill\u200b",
        "<b>Nora Quill</b>",
        'size="20" Nora Quill',
        "Story and photos by Nora Quill",
        "Words by Nora Quill. Photographs by Ivan Petrie and Lena Voss",
        "Reporting by Nora Quill in Leeds; Additional reporting by Ivan Petrie; Editing by Lena Voss",
        "Nora Quill; NORA QUILL",
        'Nora "Nell" Quill',
    ],
)
def test_all_but_the_name_is_removed(byliner, byline):
    assert names(byliner, byline) == ["Nora Quill"]


@pytest.mark.parametrize(
    ("lang", "byline", "wanted"),
    [
        ("en", "By Nora Quill, Ivan Petrie, and Lena Voss", "Nora Quill|Ivan Petrie|Lena Voss"),
        ("en", "Nora Quill in Leeds & Ivan Petrie in York", "Nora Quill|Ivan Petrie"),
        ("en", "Nora Quill in Paris, France, Ivan Petrie in York", "Nora Quill|Ivan Petrie"),
        ("en", "Edwin Hale, Jr., Lena Voss, MD", "Edwin Hale Jr.|Lena Voss"),
        ("en", "Quill, Nora; van Dam, Piet", "Nora Quill|Piet van Dam"),
        ("en", "Nora Quill, Health Editor, and Ivan Petrie", "Nora Quill|Ivan Petrie"),
        ("en", "Nora Quill\nIvan Petrie", "Nora Quill|Ivan Petrie"),
        ("de", "Ein Kommentar von Anna von Brühl und Jörg Weiß", "Anna von Brühl|Jörg Weiß"),
        ("de", "Text: Anna Roth, Fotos: Jörg Weiß", "Anna Roth"),
        ("es", "Por José Ortega y Gasset e Inés Ruiz", "José Ortega y Gasset|Inés Ruiz"),
        ("es", "POR ANA RUIZ Y LUIS GIL", "ANA RUIZ|LUIS GIL"),
        ("ca", "Per Joan Puig i Ferrer i Núria Soler", "Joan Puig i Ferrer|Núria Soler"),
        ("eu", "Egileak: Maite Etxeberria eta Jon Agirre", "Maite Etxeberria|Jon Agirre"),
        ("fr", "Par Élise d’Arcy et Jean-Luc Le Goff, envoyés à Lyon", "Élise d’Arcy|Jean-Luc Le Goff"),
        ("it", "di Marco Di Stefano e Giulia De Luca", "Marco Di Stefano|Giulia De Luca"),
        ("pt", "Por João dos Santos e Ana da Silva", "João dos Santos|Ana da Silva"),
        ("da", "Af Søren Møller og Mette Holm", "Søren Møller|Mette Holm"),
        ("el", "Γράφει ο Κώστας Λαμπρίδης και η Άννα Ρήγα", "Κώστας Λαμπρίδης|Άννα Ρήγα"),
        ("ru", "Текст: Елена Смирнова и Пётр Орлов. Фото: Иван Ким", "Елена Смирнова|Пётр Орлов"),
        ("hi", "लेखक: कविता सिंह और अमित गुप्ता", "कविता सिंह|अमित गुप्ता"),
        ("ur", "تحریر: سارہ احمد اور علی رضا", "سارہ احمد|علی رضا"),
        ("zh", "本报记者 赵明 钱小雨 通讯员 孙立", "赵明|钱小雨"),
        ("zh", "作者：赵明、欧阳小雨 责任编辑：孙立", "赵明|欧阳小雨"),
        ("zh", "赵明/文 孙立/摄", "赵明"),
        ("ko", "김하늘, 박서준 기자, 부산", "김하늘|박서준"),
    ],
)
def test_lists_are_split_in_each_language(byliner, lang, byline, wanted):
    assert names(byliner, byline, lang) == wanted.split("|")


@pytest.mark.parametrize(
    ("lang", "name"),
    [
        ("en", "Reuters"),
        ("en", "The Associated Press"),
        ("en", "The Standard Staff"),
        ("en", "Staff Writer"),
        ("en", "Centers for Disease Control and Prevention"),
        ("en", "Editorial Board"),
        ("de", "dpa"),
        ("de", "Redaktion"),
        ("de", "Die Inselpresse"),
        ("es", "Agencia EFE"),
        ("fr", "Agence France-Presse"),
        ("ru", "РИА Новости"),
        ("zh", "新华社"),
    ],
)
def test_agencies_and_desks_are_organisations_without_a_gender(byliner, lang, name):
    assert [(a.name, a.kind, a.gender) for a in authors(byliner, name, lang)] == [(name, "organisation", None)]


@pytest.mark.parametrize(
    "byline", ["admin", "wp_admin2", "Super User", "Unknown", "No Author", "N/A", "Photo: Ivan Petrie", "-"]
)
def test_accounts_and_placeholders_are_nobody(byliner, byline):
    assert names(byliner, byline) == []


@pytest.mark.parametrize(
    ("lang", "byline", "wanted"),
    [
        ("en", "Nora Quill", [("F", "given name: Nora")]),
        ("en", "By Mrs Alex Quill", [("F", "title: Mrs")]),
        ("en", "A. Quill", [(None, "no evidence")]),
        ("de", "Autorin: K. Roth", [("F", "grammar: Autorin")]),
        ("de", "Autor: K. Roth", [(None, "no evidence")]),
        ("de", "K. Roth, Redakteurin, und M. Weiß", [("F", "grammar: Redakteurin"), (None, "no evidence")]),
    ],
)
def test_gender_comes_with_its_evidence(byliner, lang, byline, wanted):
    assert [(author.gender, author.evidence) for author in authors(byliner, byline, lang)] == wanted


PEOPLE = ["Nora Quill", "Ivan de Wit", "Lena Voss-Adler", "Toby O'Neil", "Oluwadara Okafor", "E. M. Hale"]


@given(st.lists(st.sampled_from(PEOPLE), min_size=1, unique=True), st.sampled_from([", ", " and ", "; ", " & ", " | "]))
def test_any_list_gives_its_names_in_order(byliner, people, separator):
    assert names(byliner, "By " + separator.join(people)) == people


@given(
    st.lists(
        st.sampled_from(["by", "von", "Jr.", ",", "\t", "&", "May", "5", "/", "记者", "A."]) | st.text(max_size=8)
    ),
    st.sampled_from(["en", "de", "zh", "xx", None]),
)
def test_any_text_gives_names_without_control_characters(byliner, words, lang):
    for name in names(byliner, " ".join(words), lang):
        assert name == name.strip() != ""
        assert min(name) >= " "
