"""Invented pages, for the scripts and the kinds of credit that the labelled pages hardly have."""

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
        given="晓岚 志远 婷 海涛 静怡 磊 思源 雪梅 俊杰 敏",
        family="王 陈 刘 杨 周 吴 孙 何 林 郑",
        conjunction=" ",
        sentence="市交通部门表示，沿河公交线路将从下月起延长运营时间，方便夜班职工和学生出行，相关站点的改造工程已经基本完成。",
        topics="本地新闻|财经|社会民生|热点专题|高新区|金融",
        openings=(
            "作者：{}",
            "本报记者 {}",
            "临江日报记者 {} 通讯员 <>",
            "文/{}",
            "来源：临江日报 作者：{} 编辑：<>",
            "{}",
            "□ 记者 {} 实习生 <>",
        ),
        closings=(
            "（记者 {}）",
            "临江晚报记者 {} 临江报道",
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
        sentence="नगर निगम ने कहा है कि नदी किनारे की बस सेवा अगले महीने से देर रात तक चलेगी, जिससे छात्रों को सुविधा होगी।",
        topics="देश विदेश|खेल|ताज़ा खबर|मनोरंजन",
        openings=("लेखक: {}", "{} द्वारा", "Written by {}", "{}, संवाददाता", "रिपोर्ट: {} | संपादन: <>"),
        closings=("(रिपोर्ट: {})",),
        others=("फोटो: <>", "Edited by <>"),
    ),
    "ur": Style(
        given="عائشہ عمران فاطمہ بلال زینب",
        family="خان ملک صدیقی قریشی بٹ",
        conjunction=" اور ",
        sentence="شہری انتظامیہ کا کہنا ہے کہ دریا کے کنارے بس سروس اگلے مہینے سے رات گئے تک چلے گی جس سے طلبہ کو سہولت ہوگی۔",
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
        sentence="Ο δήμος ανακοίνωσε ότι τα λεωφορεία της παραλίας θα κυκλοφορούν ως αργά τη νύχτα από τον επόμενο μήνα.",
        topics="Κοινωνία|Τοπικά Νέα|Οικονομία",
        openings=("Γράφει η {}", "Του {}", "Ρεπορτάζ: {}", "Από {}"),
        closings=("Κείμενο: {}",),
        others=("Φωτογραφία: <>", "Μετάφραση: <>"),
    ),
    "en": Style(
        given="Maya Daniel Priya Tom Helen Oluwadara Xiulan Marcus",
        family="Okafor Lindqvist Brennan Adeyemi Whitlock Navarro",
        conjunction=" and ",
        sentence="The council said that buses along the river will run late into the night from next month, which should help shift workers and students.",
        topics="Local News|Transport|Top Stories|City Hall",
        openings=(
            "By {}",
            "By {}, Transport Correspondent",
            "Words by {} | Photographs by <>",
            "By {} in San Diego",
            "Written by {}. Edited by <>",
        ),
        closings=("Reporting by {}; Editing by <>", "(Reporting by {})"),
        others=("Photo: <>", "Illustration by <>", "Translated by <>"),
    ),
}


def invented_pages(rng: random.Random, each: int) -> Iterator[tuple[bytes, list[str]]]:
    """Pages with their authors. Chinese has three times as many, since its bylines are seldom marked."""
    for lang, style in STYLES.items():
        for _ in range(each * 3 if lang == "zh" else each):
            yield _page(rng, style)


def _page(rng: random.Random, style: Style) -> tuple[bytes, list[str]]:
    people = list(dict.fromkeys(style.person(rng) for _ in range(20)))
    authors = [people.pop() for _ in range(rng.choice((0, 1, 1, 1, 2, 2, 3)))]

    def line(pattern: str, attribute: str = "") -> str:
        return f"<p{attribute}>{pattern.replace('<>', people.pop()).format(style.conjunction.join(authors))}</p>"

    def topics() -> str:
        return "".join(f"<div>{topic}</div>" for topic in rng.sample(style.topics.split("|"), rng.randrange(3)))

    opening, closing, head, teasers = "", "", "", ""
    if authors and rng.random() < 0.6:
        opening = line(rng.choice(style.openings), rng.choice(("", "", ' class="byline"', ' class="info"')))
    elif authors:
        closing = line(rng.choice(style.closings))
    if authors and rng.random() < 0.2:
        head = f'<meta name="author" content="{rng.choice((people.pop(), style.conjunction.join(authors)))}">'
    if rng.random() < 0.4:
        teaser = '<li><a href="/a">{}</a><p class="byline">{}</p></li>'
        items = "".join(teaser.format(style.sentence[n : n + 25], people.pop()) for n in range(rng.randint(1, 3)))
        teasers = rng.choice(("<aside><ul>{}</ul></aside>", '<ul class="related">{}</ul>')).format(items)
    title = style.sentence[:24]
    body = "".join(f"<p>{n} {style.sentence * rng.randint(1, 2)}</p>" for n in range(rng.randint(3, 12)))
    above, below = (line(rng.choice(style.others)) if rng.random() < 0.5 else "" for _ in range(2))
    page = (
        f'<html><head><meta charset="utf-8"><title>{title}</title>{head}</head><body>{topics()}<div><h1>{title}</h1>'
        f"{topics()}{rng.choice(('', '<div>2024-05-06 09:30</div>'))}{opening}{above}<div>{body}{closing}</div>{below}"
        f"</div>{topics()}{teasers}</body></html>"
    )
    return page.encode(), authors
