"""Whole pages through the extractor and the shipped ranker. Each case is a kind of fault that other tools report."""

# ruff: noqa: E501
import json

import pytest

from newsvoices.byline.claims import gather_claims
from newsvoices.schemas.articles import Article
from newsvoices.schemas.bylines import BylineCandidate, Place

PROSE = {
    "en": "The harbour board voted on Tuesday to keep the winter ferry, after islanders said that they had no other way of getting to work.",
    "de": "Der Hafenrat hat am Dienstag beschlossen, die Winterfähre zu behalten, weil die Bewohner der Insel sonst nicht zur Arbeit kommen.",
    "zh": "港务局周二决定保留冬季渡轮，因为岛上居民表示他们没有别的办法上班。记者了解到，票价在明年春天之前不会上涨。",
    "ru": "Совет порта во вторник решил сохранить зимний паром, потому что жители острова иначе не доберутся до работы.",
    "hi": "बंदरगाह बोर्ड ने मंगलवार को सर्दियों की नौका सेवा जारी रखने का फैसला किया, क्योंकि द्वीप के लोगों के पास और कोई रास्ता नहीं है।",
    "ur": "بندرگاہ کے بورڈ نے منگل کو سردیوں کی کشتی جاری رکھنے کا فیصلہ کیا کیونکہ جزیرے کے لوگوں کے پاس اور کوئی راستہ نہیں ہے۔",
    "el": "Το συμβούλιο του λιμανιού αποφάσισε την Τρίτη να κρατήσει το χειμερινό πλοίο για τους κατοίκους του νησιού.",
}


def page(top="", head="", end="", after="", lang="en"):
    title = PROSE[lang][:30]
    body = "".join(f"<p>{PROSE[lang][n:]} {PROSE[lang]}</p>" for n in range(5))
    return (
        f'<html><head><meta charset="utf-8"><title>{title}</title>{head}'
        '<meta property="og:site_name" content="Wexmoor Courier"></head><body>'
        f'<header><a href="/">Wexmoor Courier</a></header><main><article><h1>{title}</h1>{top}'
        f'<time datetime="2025-03-04">2025-03-04</time><div class="story">{body}{end}</div></article>{after}</main>'
        "<footer>© Wexmoor Courier</footer></body></html>"
    ).encode()


def linked(**fields):
    return f'<script type="application/ld+json">{json.dumps({"@context": "https://schema.org", **fields})}</script>'


def article(author, **fields):
    return linked(**{"@type": "NewsArticle", "author": author}, **fields)


def person(name):
    return {"@type": "Person", "name": name}


def meta(key, content):
    return f'<meta {"property" if ":" in key else "name"}="{key}" content="{content}">'


def names(reader, content):
    return [author.name for author in reader.read(content, "https://wexmoor-courier.example/news/1").authors]


BYLINE = '<p class="byline">By <a href="/staff/3">Nora Quill</a></p>'
TEASERS = (
    '<aside><h2>More</h2><article><a href="/2">Bus fares rise</a><p class="byline">By Ivan Petrie</p></article></aside>'
)
COMMENT = (
    '<div id="comments"><div class="comment"><b class="author">Ivan Petrie</b><p>Well said, I think.</p></div></div>'
)
FIGURE = '<figure><img src="a.jpg"><figcaption>The quay. Photo by <span class="author">Ivan Petrie</span></figcaption></figure>'
GRAPH = [{"@type": "NewsArticle", "author": {"@id": "#n"}}, {"@id": "#n", **person("Nora Quill")}]

ONE_AUTHOR = {
    "json-ld reference": page(head=linked(**{"@graph": GRAPH})),
    "json-ld string": page(head=article("By Nora Quill")),
    "json-ld name in parts": page(head=article({"@type": "Person", "givenName": "Nora", "familyName": "Quill"})),
    "json-ld with an entity": page(head=article(person("Nora&nbsp;Quill"))),
    "json-ld that is broken": page(head=article(person("Nora Quill")).replace("}}", "},}")),
    "json-ld of a picture": page(
        BYLINE, article(None, image={"@type": "ImageObject", "author": person("Ivan Petrie")})
    ),
    "json-ld of comments": page(head=article(person("Nora Quill"), comment=[{"author": person("Ivan Petrie")}])),
    "meta author": page(head=meta("author", "Nora Quill")),
    "card that says written by": page(head=meta("twitter:label1", "Written by") + meta("twitter:data1", "Nora Quill")),
    "bare name beside a date": page("<p>4 March 2025 | Nora Quill</p>"),
    "meta authors": page(head=meta("authors", "Nora Quill")),
    "meta article:author": page(head=meta("article:author", "Nora Quill")),
    "meta profile address": page(BYLINE, meta("article:author", "https://www.facebook.com/wexmoor")),
    "meta outlet": page(BYLINE, meta("author", "Wexmoor Courier")),
    "upload account": page(BYLINE, article(person("Watermark feed"))),
    "uploader with a real name": page(BYLINE, article(person("Ivan Petrie"))),
    "microdata": page('<span itemprop="author" itemscope><span itemprop="name">Nora Quill</span></span>'),
    "author link alone": page('<a rel="author" href="/n">Nora Quill</a>'),
    "name in two elements": page('<p class="byline">By <span>Nora</span> <span>Quill</span></p>'),
    "label on its own line": page("<div>Written by</div><div>Nora Quill</div>"),
    "unmarked line": page("<p>By Nora Quill</p>"),
    "date in the byline": page('<p class="byline">Nora Quill July 10, 2015</p>'),
    "job and outlet": page('<p class="byline">By Nora Quill, Transport Correspondent, Wexmoor Courier</p>'),
    "job in an element": page('<div class="author"><b>Nora Quill</b><span>Chief Political Commentator</span></div>'),
    "town": page('<p class="byline">By Nora Quill in Santa Cruz</p>'),
    "repeated in capitals": page('<p class="byline">BY NORA QUILL</p>', meta("author", "Nora Quill")),
    "photographer in the byline": page('<p class="byline">By Nora Quill | Photographs by Ivan Petrie</p>'),
    "photographer in metadata": page(
        f"{BYLINE}<p>Photography by Ivan Petrie</p>", article([person("Nora Quill"), person("Ivan Petrie")])
    ),
    "photographer in a caption": page(FIGURE + BYLINE),
    "editor": page(end="<p>Reporting by Nora Quill; Editing by Ivan Petrie</p>"),
    "teasers": page(BYLINE, after=TEASERS),
    "comment": page(BYLINE, after=COMMENT),
    "biography": page(after='<div class="author-bio"><h3>Nora Quill</h3><p>Nora Quill covers transport.</p></div>'),
}


@pytest.mark.parametrize("content", ONE_AUTHOR.values(), ids=ONE_AUTHOR)
def test_the_one_author_is_found(reader, content):
    assert names(reader, content) == ["Nora Quill"]


SIX = ["Nora Quill", "Ivan Petrie", "Lena Voss", "Oluwadara Okafor", "Jan Li", "Jan Lind"]
SEVERAL = {
    "json-ld list": (page(head=article([person(name) for name in SIX[:3]])), 3),
    "json-ld string": (page(head=article(person("Nora Quill and Ivan Petrie"))), 2),
    "repeated meta tags": (page(head=meta("author", SIX[0]) + meta("author", SIX[1])), 2),
    "first author alone in metadata": (
        page("<p class=byline>By Nora Quill and Ivan Petrie</p>", meta("author", SIX[0])),
        2,
    ),
    "one element each": (page("".join(f'<div class="author"><a rel="author">{name}</a></div>' for name in SIX[:3])), 3),
    "links without spaces": (page("<p class=byline>By <a href=/a>Nora Quill</a><a href=/b>Ivan Petrie</a></p>"), 2),
    "long list": (page(f'<p class="byline">By {", ".join(SIX[:-1])} and {SIX[-1]}</p>'), 6),
}


@pytest.mark.parametrize(("content", "count"), SEVERAL.values(), ids=SEVERAL)
def test_every_co_author_is_found_in_order(reader, content, count):
    assert names(reader, content) == SIX[:count]


UNSIGNED = {
    "bare": page(),
    "outlet in meta": page(head=meta("author", "Wexmoor Courier")),
    "outlet in json-ld": page(head=article({"@type": "Organization", "name": "The Wexmoor Courier"})),
    "upload account": page(head=article(person("admin"))),
    "handle": page(head=meta("twitter:creator", "@wexmoor")),
    "photographer": page(FIGURE),
    "teasers": page(after=TEASERS),
    "comment": page(after=COMMENT),
    "quoted person": page(end="<blockquote><p>We need that boat.</p><cite>Ivan Petrie</cite></blockquote>"),
    "sentence with by": page("<p>By Friday the boats were back.</p>"),
    "theme credit": page(after="<p>Designed by Ivan Petrie</p>"),
    "chinese editor": page(head=meta("author", "孙立"), end="<p>（责任编辑：孙立）</p>", lang="zh"),
}


@pytest.mark.parametrize("content", UNSIGNED.values(), ids=UNSIGNED)
def test_an_unsigned_story_has_no_author(reader, content):
    assert names(reader, content) == []


@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        (page('<p class="byline">By Reuters</p>'), [("Reuters", "organisation")]),
        (page('<p class="byline">By Courier Staff</p>'), [("Courier Staff", "organisation")]),
        (page('<p class="byline">By Wexmoor Courier</p>'), [("Wexmoor Courier", "organisation")]),
        (
            page('<p class="byline">By Nora Quill and The Associated Press</p>'),
            [("Nora Quill", "person"), ("The Associated Press", "organisation")],
        ),
    ],
    ids=["agency", "staff", "outlet", "person and agency"],
)
def test_a_visible_organisation_is_an_author_of_that_kind(reader, content, wanted):
    assert [(author.name, author.kind) for author in reader.read(content).authors] == wanted


@pytest.mark.parametrize(
    ("lang", "top", "end", "wanted"),
    [
        ("de", "<p>Von Anna Roth und Jörg Weiß</p>", "", "Anna Roth|Jörg Weiß"),
        ("zh", f"<p>本报讯（记者 赵明 通讯员 孙立）{PROSE['zh']}</p>", "<p>编辑：李华</p>", "赵明"),
        ("zh", f"<p>新华社海州3月4日电（记者赵明、钱小雨）{PROSE['zh']}</p>", "", "赵明|钱小雨"),
        ("zh", "<div>2025-03-04 来源：海州网 作者：赵明</div>", "<p>海州日报记者 孙立 摄</p>", "赵明"),
        ("zh", "", f"<p>{PROSE['zh'] * 2}（记者 赵明）</p>", "赵明"),
        ("zh", "<p>赵明</p>", "", "赵明"),
        ("zh", "", "<p>（赵明 海州报道）</p>", "赵明"),
        ("ru", "<p>Автор: Елена Смирнова</p>", "<p>Фото: Иван Ким</p>", "Елена Смирнова"),
        ("hi", "<p>लेखक: कविता सिंह</p>", "", "कविता सिंह"),
        ("ur", "<p>تحریر: سارہ احمد</p>", "", "سارہ احمد"),
        ("el", "<p>Γράφει ο Κώστας Λαμπρίδης</p>", "", "Κώστας Λαμπρίδης"),
    ],
    ids=["de", "zh-dateline", "zh-agency", "zh-details", "zh-signature", "zh-bare", "zh-town", "ru", "hi", "ur", "el"],
)
def test_unmarked_bylines_are_read_in_each_script(reader, lang, top, end, wanted):
    assert names(reader, page(top, end=end, lang=lang)) == wanted.split("|")


@pytest.mark.parametrize("author", [5, True, [], [[]], {"name": {"a": 1}}, {"@id": []}, {"name": [None]}, "\ud800"])
def test_an_author_of_the_wrong_type_costs_only_itself(reader, author):
    assert names(reader, page(BYLINE, article(author))) == ["Nora Quill"]


def test_lower_case_words_after_and_are_no_co_author():
    place = Place.model_validate(dict.fromkeys(Place.model_fields, 0) | {"before": "", "after": ""})
    line = BylineCandidate(text="By Nora Quill and others", origin="line", place=place)
    claims = gather_claims(Article(lang="en"), [line])
    assert [(claim.name.text, claim.is_listed) for claim in claims] == [("Nora Quill", True), ("others", False)]


def test_thousands_of_marked_names_do_not_hide_the_byline(reader):
    crowd = "".join(f'<li class="author">Ivan Petrie{"a" * (n % 90)}</li>' for n in range(5000))
    assert names(reader, page(BYLINE, after=f"<aside><ul>{crowd}</ul></aside>")) == ["Nora Quill"]
