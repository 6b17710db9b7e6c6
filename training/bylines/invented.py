"""Invented pages, for the scripts and the kinds of credit that the labelled pages hardly have."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Style:
    """How one language signs a story. In a pattern, {} stands for the authors and <> for somebody else."""

    given: str
    family: str
    conjunction: str
    sentence: str
    topics: str
    openings: tuple[str, ...]
    closings: tuple[str, ...]
    others: tuple[str, ...]

    def person(self, rng: random.Random) -> str:
        given, family = rng.choice(self.given.split()), rng.choice(self.family.split())
        return family + given if self is STYLES["zh"] else f"{given} {family}"


STYLES = {
    "zh": Style(
        given="晓岚 志远 婷 海涛 静怡 磊 思源 雪梅 俊杰 敏 刚 洁 屹 砚秋",
        family="王 陈 刘 杨 周 吴 孙 何 林 郑",
        conjunction=" ",
        sentence="市交通部门表示，沿河公交线路将从下月起延长运营时间，方便夜班职工出行，站点的改造工程已经基本完成。",
        topics="本地新闻|财经|社会民生|热点专题|高新区|金融|高考|黄金周|常识|周刊|万象|党建",
        openings=(
            "作者：{}",
            "本报记者 {}",
            "临江日报记者 {} 通讯员 <>",
            "文/{}",
            "来源：临江日报 作者：{} 编辑：<>",
            "{}",
            "{}",
            "{}",
            "{}/文",
            "□ 记者 {} 实习生 <>",
        ),
        closings=(
            "（记者 {}）",
            "临江晚报记者 {} 临江报道",
            "（{}）",
            "（{}）",
            "文：{}",
            "（作者：{}）",
            "记者 {}",
            "（{} 临江报道）",
        ),
        others=("责任编辑：<>", "（编辑：<>）", "记者 <> 摄", "摄影：<>", "来源：临江网"),
    ),
    "hi": Style(
        given="अनिता राहुल मीरा विकास सुनीता",
        family="शर्मा वर्मा जोशी यादव मिश्रा",
        conjunction=" और ",
        sentence="नगर निगम ने कहा है कि नदी किनारे की बस सेवा अगले महीने से देर रात तक चलेगी।",
        topics="देश विदेश|खेल|ताज़ा खबर|मनोरंजन",
        openings=("लेखक: {}", "{} द्वारा", "Written by {}", "{}, संवाददाता", "रिपोर्ट: {} | संपादन: <>"),
        closings=("(रिपोर्ट: {})",),
        others=("फोटो: <>", "Edited by <>"),
    ),
    "ur": Style(
        given="عائشہ عمران فاطمہ بلال زینب",
        family="خان ملک صدیقی قریشی بٹ",
        conjunction=" اور ",
        sentence="شہری انتظامیہ کا کہنا ہے کہ دریا کے کنارے بس سروس اگلے مہینے سے رات گئے تک چلے گی۔",
        topics="تازہ ترین|کھیل|دنیا|اہم خبریں",
        openings=("تحریر: {}", "رپورٹ: {}", "{}، نامہ نگار"),
        closings=("(رپورٹ: {})",),
        others=("فوٹو: <>", "ادارت: <>"),
    ),
    "ru": Style(
        given="Анна Игорь Мария Павел Ольга",
        family="Бондарь Коваль Шевчук Ткаченко Белых",
        conjunction=" и ",
        sentence="В мэрии сообщили, что автобусы вдоль набережной со следующего месяца будут ходить до поздней ночи.",
        topics="Общество|Новости Города|Экономика|Спорт",
        openings=("Автор: {}", "Текст: {}", "{}, корреспондент", "Текст: {} | Фото: <>"),
        closings=("Автор: {}", "Подготовили {}"),
        others=("Фото: <>", "Редактор: <>"),
    ),
    "el": Style(
        given="Ελένη Νίκος Μαρία Γιώργος Σοφία",
        family="Παππά Οικονόμου Γεωργίου Νικολάου Αντωνίου",
        conjunction=" και ",
        sentence="Ο δήμος λέει ότι τα λεωφορεία της παραλίας θα κυκλοφορούν ως αργά τη νύχτα από τον επόμενο μήνα.",
        topics="Κοινωνία|Τοπικά Νέα|Οικονομία",
        openings=("Γράφει η {}", "Του {}", "Ρεπορτάζ: {}", "Από {}"),
        closings=("Κείμενο: {}",),
        others=("Φωτογραφία: <>", "Μετάφραση: <>"),
    ),
    "en": Style(
        given="Maya Daniel Priya Tom Helen Oluwadara Xiulan Marcus",
        family="Okafor Lindqvist Brennan Adeyemi Whitlock Navarro",
        conjunction=" and ",
        sentence="The council said that buses along the river will run late into the night from next month, to help "
        "shift workers and students.",
        topics="Local News|Transport|Top Stories|City Hall",
        openings=(
            "By {}",
            "By {}, Transport Correspondent",
            "Words by {} | Photographs by <>",
            "By {} in San Diego",
            "By {}, Riverside Chronicle",
            "Story and photos by {}",
            "Written by {}. Edited by <>",
        ),
        closings=("Reporting by {}; Editing by <>", "(Reporting by {})"),
        others=("Photo: <>", "Illustration by <>", "Translated by <>"),
    ),
}


AGENCIES = ("Reuters", "AFP", "The Associated Press", "Press Association")
OUTLET = "Riverside Chronicle"


def invented_pages(rng: random.Random, each: int) -> Iterator[tuple[bytes, list[str]]]:
    """Pages with their authors. Chinese bylines are seldom marked, and English ones take the most forms."""
    for lang, style in STYLES.items():
        for _ in range(each * 4 if lang in ("zh", "en") else each):
            yield _page(rng, style)


def _page(rng: random.Random, style: Style) -> tuple[bytes, list[str]]:
    people = list(dict.fromkeys(style.person(rng) for _ in range(100)))
    authors = [people.pop() for _ in range(rng.choice((0, 0, 1, 1, 1, 1, 2, 2, 3, 6)))]
    form = rng.choices(("opening", "closing", "boxes", "metadata"), (6, 4, 2, 5))[0] if authors else None
    if form == "opening" and style is STYLES["en"] and rng.random() < 0.3:
        authors.append(rng.choice(AGENCIES))

    def line(patterns: tuple[str, ...], attribute: str = "") -> str:
        names = [f'<a href="/{n}">{name}</a>' for n, name in enumerate(authors)] if rng.random() < 0.2 else authors
        comma = "、" if style is STYLES["zh"] else ", "
        listed = style.conjunction.join(filter(None, (comma.join(names[:-1]), *names[-1:])))
        return f"<p{attribute}>{rng.choice(patterns).replace('<>', people.pop()).format(listed)}</p>"

    def topics() -> str:
        return "".join(f"<div>{topic}</div>" for topic in rng.sample(style.topics.split("|"), rng.randrange(3)))

    opening = (
        line(style.openings, rng.choice(("", "", ' class="byline"', ' class="info"'))) if form == "opening" else ""
    )
    if form == "boxes":
        opening = "".join(f'<div class="writer"><a href="/author/{n}">{a}</a></div>' for n, a in enumerate(authors))
    closing = line(style.closings) if form == "closing" else ""
    closing = f"<p>{style.sentence[:20]}</p>" * rng.choice((0, 0, 1, 2)) + closing
    head = _metadata(rng, authors) if form == "metadata" else ""
    if form in ("opening", "closing") and rng.random() < 0.3:
        head = _metadata(rng, rng.choice((authors, authors[:1], [people.pop()], [OUTLET])))
    title, date = style.sentence[:24], rng.choice(("", "<div>2024-05-06 09:30</div>"))
    length = rng.choice((3, 4, 6, 8, 12, 40))
    body = "".join(f"<p>{n} {style.sentence * rng.randint(1, 2)}</p>" for n in range(length))
    above, below = (line(style.others) if rng.random() < 0.4 else "" for _ in range(2))
    top = rng.choice((f"{topics()}{date}{opening}{above}<div>", f"<div>{opening}{above}", f"{opening}{date}<div>"))
    top += f"<p>{style.sentence[:30]}</p>" * rng.choice((0, 0, 0, 2, 10))
    page = (
        f'<html><head><meta charset="utf-8"><title>{title}</title>{head}'
        f'<meta property="og:site_name" content="{OUTLET}"></head><body>{topics()}'
        f"<div><h1>{title}</h1>{top}{body}{closing}</div>{below}</div>{topics()}{_teasers(rng, style, people)}"
    )
    return page.encode(), authors


def _metadata(rng: random.Random, names: list[str]) -> str:
    if rng.random() < 0.5:
        people = [{"@type": "Person", "name": name} for name in names]
        story = {"@type": "NewsArticle", "author": rng.choice((people, people, names))}
        return f'<script type="application/ld+json">{json.dumps(story)}</script>'
    key = rng.choice(("author", "dc.creator", "article:author"))
    return "".join(f'<meta name="{key}" content="{name}">' for name in rng.choice((names, [", ".join(names)])))


def _teasers(rng: random.Random, style: Style, people: list[str]) -> str:
    tag, by = rng.choice(("li", "article", "div")), rng.choice(("", "By "))
    teasers = "".join(
        f'<{tag}><a href="/a">{style.sentence[n : n + 25]}</a><p class="byline">{by}{people.pop()}</p></{tag}>'
        for n in range(rng.randint(1, 3))
    )
    return rng.choice(("", "", "<aside>{}</aside>", '<div class="related">{}</div>')).format(teasers)
