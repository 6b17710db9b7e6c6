"""Composes the demo's articles. The same day always gives the same articles."""

import datetime as dt
from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from newsvoices.demo.texts import Outlet, Story, Texts, load_texts, slug

WEEKS = 10
ARTICLES_PER_WEEK = 4

_LEANINGS = {"sport": -0.3, "business": -0.08, "health": 0.18, "culture": 0.12}
"""How far a topic moves the chance that a source is a woman."""


@dataclass(frozen=True, slots=True)
class Piece:
    """One article as its outlet publishes it."""

    headline: str
    paragraphs: list[str]
    section: str
    authors: list[str]
    published: dt.datetime
    comments: list[tuple[str, str]]
    state: Literal["open", "paywalled", "gone"] = "open"

    @property
    def path(self) -> str:
        """Its address below the outlet's home page."""
        return f"{slug(self.section)}/{self.published:%Y/%m/%d}/{slug(self.headline)}-{self.published:%H%M}"


@dataclass(frozen=True, slots=True)
class Site:
    """An outlet with its articles, newest first."""

    outlet: Outlet
    texts: Texts
    pieces: list[Piece]

    @property
    def path(self) -> str:
        """The folder of its home page."""
        return slug(self.outlet.name)


def compose_sites(today: dt.date) -> list[Site]:
    """Every outlet, with articles over the whole weeks before `today`."""
    start = dt.datetime.combine(today - dt.timedelta(today.weekday(), weeks=WEEKS), dt.time(), dt.UTC)
    sites: list[Site] = []
    for texts in load_texts():
        wire = _Newsroom(texts, texts.agency, (0.3, 0.3), start)
        wire_copy = [replace(wire.write(week), authors=[texts.agency]) for week in range(1, WEEKS, 3)]
        for outlet in texts.outlets:
            newsroom = _Newsroom(texts, outlet.name, outlet.share_women, start)
            pieces = [newsroom.write(week) for week in range(WEEKS) for _ in range(ARTICLES_PER_WEEK)]
            pieces += [*wire_copy, replace(newsroom.write(WEEKS - 2), state="paywalled")]
            if not sites:
                pieces.append(replace(newsroom.write(WEEKS - 3), state="gone"))
            sites.append(Site(outlet, texts, sorted(pieces, key=lambda piece: piece.published, reverse=True)))
    return sites


class _Newsroom:
    """Writes one outlet's articles. It has a few reporters, and calls the same sources again and again."""

    def __init__(self, texts: Texts, name: str, share_women: tuple[float, float], start: dt.datetime) -> None:
        self._texts, self._share_women, self._start = texts, share_women, start
        self._random = Random(name)
        self._reporters = [self._name(self._random, woman, texts.surnames) for woman in (True, False) * 3]

    def write(self, week: int) -> Piece:
        """An article of that week. The last week is heavy with sport, which gives the trend a fall to explain."""
        texts, random = self._texts, self._random
        weights = [6 if week == WEEKS - 1 and story.topic == "sport" else 1 for story in texts.stories]
        [story] = random.choices(texts.stories, weights)
        headline, lead = random.choice(story.openings)
        first, addition, *rest = self._speeches(story, week)
        context, ending = random.sample(story.background, 2)
        place, number = random.choice(texts.places), random.randint(12, 48)
        commenters = random.sample(texts.commenters, random.choice([0, 0, 0, 0, 0, 3]))
        return Piece(
            headline=headline.format(place=place, n=number),
            paragraphs=[
                lead.format(place=place, n=number),
                first,
                addition,
                context.format(place=place, n=random.randint(12, 48)),
                *rest,
                ending.format(place=place, n=random.randint(12, 48)),
            ],
            section=story.section,
            authors=random.sample(self._reporters, random.choice([1, 1, 1, 1, 2])),
            published=self._start + dt.timedelta(random.randrange(7), minutes=random.randint(360, 1200), weeks=week),
            comments=list(zip(commenters, random.sample(texts.comments, len(commenters)), strict=True)),
        )

    def _speeches(self, story: Story, week: int) -> list[str]:
        """The first source speaks twice, the second once, and a third may be reported."""
        texts, random = self._texts, self._random
        first, last = self._share_women
        chance = first + (last - first) * week / (WEEKS - 1) + _LEANINGS.get(story.topic, 0)
        quotes = random.sample(story.quotes, 4)
        frames = [
            [random.choice(texts.introductions), random.choice(texts.additions)],
            [random.choice(texts.introductions)],
            [random.choice(texts.reports)],
        ]
        speeches = []
        for role, sentences in zip(random.sample(story.roles, random.choice([2, 3, 3])), frames, strict=False):
            woman = random.random() < chance
            surnames = texts.surnames[story.roles.index(role) :: len(story.roles)]  # No two sources share one.
            name = self._name(Random(f"{role} {woman} {random.choice([0, 0, 1, 2])}"), woman, surnames)
            words = {
                "name": name,
                "surname": name.split()[-1],
                "role": _form(role, woman),
                "pronoun": _form(texts.pronoun, woman),
                "claim": random.choice(story.claims),
            }
            speeches += [sentence.format(quote=quotes.pop(), **words) for sentence in sentences]
        return speeches

    def _name(self, random: Random, woman: bool, surnames: list[str]) -> str:
        given = (self._texts.women if woman else self._texts.men) * 2 + self._texts.either
        return f"{random.choice(given)} {random.choice(surnames)}"


def _form(forms: str, woman: bool) -> str:
    return forms.split("|")[-1 if woman else 0]
