"""Builds the events that reach the aggregator."""

import datetime as dt
import random

from newsvoices import urls
from newsvoices.schemas.articles import Article, Author, Capture, Person, Quote, Voices
from newsvoices.schemas.events import TaggedArticle, UncountedPage
from newsvoices.schemas.posts import Discussion

CAPTURED = dt.datetime(2025, 6, 1, tzinfo=dt.UTC)
NAMES = {
    "F": ["Ana Ruiz", "Maite Etxeberria", "Grace Holt", "Nadia Karim", "Ingrid Sole", "Lucía Ferrán"],
    "M": ["Jon Arana", "Peter Voss", "Omar Haddad", "Luis Prado", "Tomas Berg", "Iker Olano"],
    "X": ["Ash Winter", "Noa Lind"],
    None: ["Sam Reed", "Alex Moor", "Kim Dale"],
}
_GENDERS = {name: gender for gender, names in NAMES.items() for name in names}
_WORDS = [first + second for first in ("ba", "de", "ki", "lo", "mu") for second in ("ran", "sel", "tin", "vor", "zum")]


def people(given):
    """Pairs of name and gender, from such pairs, from names in `NAMES`, or from letters such as "FMM?"."""
    if isinstance(given, str):
        genders = [None if letter == "?" else letter for letter in given]
        return [(NAMES[gender][genders[:place].count(gender)], gender) for place, gender in enumerate(genders)]
    return [(person, _GENDERS[person]) if isinstance(person, str) else person for person in given]


def filler(seed, words=60):
    """A paragraph of made-up words, which differs with the seed."""
    return " ".join(random.Random(str(seed)).choices(_WORDS, k=words)) + "."


def article_id(key):
    return urls.article_id(f"https://news.example/{key}")


def capture(key, outlet="Harbour Post", revision=0, **fields):
    """`revision` is in hours after the first capture."""
    defaults = {"url": f"https://news.example/{key}", "captured_at": CAPTURED + dt.timedelta(hours=revision)}
    return Capture(article_id=article_id(key), outlet=outlet, **defaults | fields)


def tagged(
    key,
    sources="",
    *,
    authors="",
    mentioned="",
    day="2025-03-03",
    lang="en",
    title=None,
    section=None,
    canonical_url=None,
    body=None,
    said="We will open the new bridge in May",
    sentences=None,
    supported=True,
    posts=0,
    commenters=0,
    model="1",
    **captured,
):
    """An article in which each of `sources` says `said`; a source given twice is quoted twice.

    `tagged(1, "FMM?", outlet="Valley Times")` quotes a woman, two men and someone of unknown gender.
    """
    text, quotes, speakers = filler(key) if body is None else body, [], people(sources)
    distinct = list(dict.fromkeys(speakers))
    for statement, (name, gender) in enumerate(speakers):
        start = len(text) + 2
        text += f"\n“{said},” said {name or 'a neighbour'}."
        quote = {"kind": "direct", "speaker": name, "speaker_type": "person", "gender": gender}
        quotes.append(
            Quote(
                start=start, end=start + len(said), source=distinct.index((name, gender)), statement=statement, **quote
            )
        )
    text += "".join(f"\n{name} was there." for name, _ in people(mentioned))
    named = [person for person in dict.fromkeys(distinct + people(mentioned)) if person[0]]
    genders = [gender for _, gender in speakers]
    sentences_f, sentences_m = sentences or (genders.count("F"), genders.count("M"))
    voices = Voices(
        quotes=quotes,
        sources=[_person(*person) for person in distinct],
        people=[_person(*person) for person in named],
        sentences_f=sentences_f,
        sentences_m=sentences_m,
    )
    return TaggedArticle(
        capture=capture(key, **captured),
        article=Article(
            title=title or f"Story {key}", text=text, lang=lang, date=day, section=section, canonical_url=canonical_url
        ),
        authors=[Author(kind="person", **_person(*person).model_dump()) for person in people(authors)],
        discussion=Discussion(posts=posts, commenters=[f"hash{number}" for number in range(commenters)]),
        models={"tagger": model},
        voices=voices if supported else None,
    )


def uncounted(key, reason="paywalled", *, failed=False, day="2025-03-03", lang="en", **captured):
    return UncountedPage(
        capture=capture(key, **captured), stage="extractor", reason=reason, failed=failed, date=day, lang=lang
    )


def _person(name, gender):
    return Person(name=name, gender=gender, evidence="pronoun" if gender else "no evidence")
