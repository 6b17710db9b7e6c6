"""Encodings, languages, and bytes that are no sound page."""

import random
import re
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsvoices.detection import detect_language
from newsvoices.extractor.dom import UnreadablePage
from tests.support.discussions import COMMENT, commented, forum, repeat
from tests.support.pages import HEADLINE, PARAGRAPHS, TEXT, json_ld, page, paragraphs

SENTENCES = {
    "ca": "L'alcaldessa ha dit aquest dimarts que el pont continuarà tancat fins a la tardor.",
    "de": "„Die Brücke bleibt bis zum Herbst gesperrt“, sagte die Bürgermeisterin am Dienstag.",
    "el": "Η γέφυρα θα παραμείνει κλειστή μέχρι το φθινόπωρο, δήλωσε την Τρίτη η δήμαρχος.",
    "es": "La alcaldesa dijo el martes que el puente seguirá cerrado hasta el otoño.",
    "eu": "Zubia udazkenera arte itxita egongo dela esan du alkateak asteartean.",
    "gl": "A alcaldesa dixo o martes que a ponte seguirá pechada ata o outono.",
    "ja": "市長は火曜日、橋は秋まで通行止めになると発表しました。",
    "pt": "A prefeita disse na terça-feira que a ponte continuará fechada até o outono.",
    "ru": "Мост останется закрытым до осени, сообщила во вторник глава города.",
    "zh": "市长朱镕周二表示，这座大桥将继续封闭到今年秋天。",
}


@pytest.mark.parametrize(("lang", "sentence"), SENTENCES.items(), ids=SENTENCES)
def test_language_of_one_sentence_is_found(lang, sentence):
    assert detect_language(sentence) == lang


@pytest.mark.parametrize(("lang", "sentence"), SENTENCES.items(), ids=SENTENCES)
@pytest.mark.parametrize("stray", ["", "\x00\x85", "\ud800"], ids=["clean", "control", "surrogate"])
def test_language_of_a_long_text_is_found(lang, sentence, stray):
    assert detect_language(f"{sentence}{stray} " * 8) == lang


def test_ordinary_pages_do_not_load_the_large_language_model():
    texts = [(TEXT, None), (SENTENCES["de"], "de"), (SENTENCES["zh"], None)]
    code = f"import sys, newsvoices.detection as d; print(*(d.detect_language(*t) for t in {texts}), *sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert printed[:3] == ["en", "de", "zh"]
    assert "py3langid" not in printed


@pytest.mark.parametrize(("lang", "sentence"), SENTENCES.items(), ids=SENTENCES)
def test_templates_language_does_not_replace_that_of_one_sentence(lang, sentence):
    assert detect_language(sentence, "es") == lang


def test_long_text_is_judged_by_more_than_its_start():
    assert detect_language(PARAGRAPHS[0] * 2 + SENTENCES["eu"] * 30) == "eu"


@pytest.mark.parametrize("text", ["", " \n", "12:30 — 45%"])
def test_text_without_letters_has_no_language(text):
    assert detect_language(text) is None


@pytest.mark.parametrize(
    ("lang", "encoding", "head", "header"),
    [
        ("de", "utf-8", "", None),
        ("de", "utf-8-sig", '<meta charset="iso-8859-1">', None),
        ("de", "utf-8", '<meta charset="iso-8859-1">', "text/html; charset=UTF-8"),
        ("de", "utf-16", "", None),
        ("de", "cp1252", '<meta charset="iso-8859-1">', "text/html"),
        ("de", "cp1252", "", None),
        ("de", "utf-8", '<meta charset="no-such-thing">', None),
        ("el", "iso-8859-7", "", "text/html; charset=ISO-8859-7"),
        ("ja", "shift_jis", '<meta charset="Shift_JIS">', None),
        ("ru", "cp1251", "", None),
        ("zh", "gbk", '<meta http-equiv="Content-Type" content="text/html; charset=gb2312">', None),
    ],
)
def test_page_is_decoded_as_a_browser_would(read, lang, encoding, head, header):
    texts = [f"{number} {SENTENCES[lang]}" for number in range(4)]
    found = read(page(paragraphs(texts), head=head).encode(encoding), content_type=header)
    assert (found.text, found.lang) == ("\n".join(texts), lang)


def test_one_broken_character_harms_no_other(read):
    content = page(head='<meta charset="utf-8"><meta name="description" content="cut">').encode()
    assert read(content.replace(b'"cut"', b'"\xe2\x80"')).text == TEXT


def test_xml_declaration_is_accepted(read):
    assert read('<?xml version="1.0" encoding="UTF-8"?>' + page()).text == TEXT


def test_control_characters_never_reach_the_text(read):
    assert read(page(paragraphs().replace("quarry", "quar\x1b\u200bry"))).text.replace("\ufffd", "") == TEXT


REFUSED = {
    "pdf": (b"%PDF-1.7\n1 0 obj\n<< /Type /Catalog >>", "not_html"),
    "binary": (random.Random(1).randbytes(5000), "not_html"),
    "empty": (b" \n", "empty"),
    "deep": (b"<div>" * 10_000 + b"text", "too_deep"),
    "long": (b"<p>" + b"a" * 10_000_000, "too_large"),
    "many tags": (b"<p>a" * 200_001, "too_large"),
    "many lines": (b"<p>a" * 30_001, "too_large"),
    "many attributes": (b"<p " + b" ".join(b"a%d" % number for number in range(200_000)) + b">", "too_large"),
}


@pytest.mark.parametrize(("content", "reason"), REFUSED.values(), ids=REFUSED)
def test_bytes_that_are_no_page_are_refused(read, content, reason):
    with pytest.raises(UnreadablePage) as refusal:
        read(content)
    assert refusal.value.reason == reason


def test_nesting_past_pythons_recursion_limit_is_read(read):
    assert read(page("<div>" * 1500 + paragraphs() + "</div>" * 1500)).text == TEXT


@pytest.mark.parametrize(
    "source", ["[" * 50_000, '{"@type": ', "null", '{"@graph": 7}', '{"a": ' + "9" * 5000 + "}"], ids=range(5)
)
def test_broken_json_ld_costs_nothing_else(read, source):
    found = read(page(head=f'<script type="application/ld+json">{source}</script>'))
    assert (found.title, found.text) == (HEADLINE, TEXT)


@pytest.mark.parametrize(
    "head",
    [
        json_ld(articleBody="&amp;#" + "9" * 5000),
        json_ld(comment={"author": "Ann", "text": "&#" + "9" * 5000}),
        '<script type="application/ld+json">{&quot;&#' + "9" * 5000 + "</script>",
    ],
    ids=["body", "comment", "escaped"],
)
def test_character_reference_of_any_length_is_read(read, head):
    assert read(page(head=head)).text == TEXT


def test_control_character_between_comments_costs_nothing(read):
    assert len(read(commented().replace("</li>", "</li>\x01")).posts) == 4


def test_json_ld_nested_to_any_depth_is_read(read):
    heads = (json_ld(url="X").replace('"X"', "[" * depth + "]" * depth) for depth in range(850, 1000))
    assert read(page(head="".join(heads).replace("url", "@type"))).text == TEXT


KEYS = (
    "@type @id @graph headline name datePublished articleBody articleSection publisher wordCount itemListElement item"
)
VALUES = st.recursive(
    st.none()
    | st.integers()
    | st.text(max_size=8)
    | st.sampled_from(["\ud83d", "BreadcrumbList", "9999-12-31T23:00-05:00"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=6))
def test_json_ld_of_any_shape_leaves_the_text_whole(reader, fields):
    found = reader.read(page(head=json_ld(**fields)).encode())
    assert found.text == TEXT
    assert found.model_dump_json()


@given(st.integers(60, len(page())))
def test_truncated_page_gives_only_its_own_words(reader, length):
    found = reader.read(page().encode()[:length])
    assert all(
        line.rstrip("\ufffd</") in page().replace("&copy;", "©") for line in found.text.split("\n") if len(line) > 40
    )


JUNK = [
    *"\x01\x0c\uffff\u202e²٣İ\"'<>{[(@,;",
    "&#1;",
    "\\ud83d",
    "<div>",
    "</div>",
    "<table>",
    "<a>",
    "<h1>",
    "http://[",
]


@pytest.mark.parametrize(
    "markup", [commented(), forum(repeat(COMMENT)), page(head=json_ld(author="Ann Lee"))], ids=range(3)
)
def test_damaged_page_gives_a_result_or_a_refusal(read, markup):
    rng, results = random.Random(0), []
    for junk in JUNK * 2:
        parts = re.split(r'(?=[<"])|(?<=>)', markup)
        with suppress(UnreadablePage):
            results.append(read("".join(part + junk * (rng.random() < 0.1) for part in parts)).model_dump_json())
    assert len(results) > len(JUNK)
