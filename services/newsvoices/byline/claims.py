"""Gathers the places where a page mentions each name, and sets aside those that cannot be authors."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from newsvoices.byline.names import Name, name_key, read_names
from newsvoices.byline.vocabulary import vocabulary
from newsvoices.schemas.articles import Article
from newsvoices.schemas.bylines import BylineCandidate, Mark

Slot = Literal["top", "end"]

SIGNED = int(Mark.AUTHOR | Mark.BYLINE | Mark.REL_AUTHOR | Mark.MICRODATA | Mark.PROFILE_LINK)
_NEAR_AUTHOR = SIGNED | int(Mark.IN_AUTHOR)
_AWAY = int(Mark.TEASER | Mark.ASIDE | Mark.OTHER_ARTICLE | Mark.CAPTION | Mark.COMMENT | Mark.QUOTE)
_OTHER_CREDITS = ("pictures", "editing")
_MOST_CLAIMS = 200


class Mention:
    """A name in one candidate, among the others that it holds."""

    def __init__(self, candidate: BylineCandidate, siblings: Sequence[Name], position: int) -> None:
        self.candidate, self.place, self.siblings, self.position = candidate, candidate.place, siblings, position
        self.name = siblings[position]
        self.labelled = self.name.credit in ("writing", "by")

    @property
    def stands_alone(self) -> bool:
        """Whether its line, or its pair of brackets, holds only people's names, labels and a date."""
        name = self.name
        if not name.personal or name.credit in _OTHER_CREDITS:
            return False
        opened = any(word.text in ("(", "[", "【") for word in name.label[-3:])
        if opened and any(word.text in (")", "]", "】") for word in name.following[:3]) and "unspaced" in name.kinds:
            return True
        return all(other.personal or (len(other.text) <= 3 and other.text.isascii()) for other in self.siblings)

    @property
    def slot(self) -> Slot | None:
        """Which of the two usual places of a byline it stands in."""
        if (place := self.place) is None:
            return None
        by_headline = -2 <= place.from_headline <= 12 and place.prose_between <= 1
        if place.from_headline and (by_headline or -3 <= place.from_body_start < 0):
            return "top"
        return "end" if 0 <= place.from_body_end <= 3 else None

    @property
    def job_follows(self) -> bool:
        """Whether a job title stands soon after the name."""
        return any(word.kinds & {"jobs", "teams"} for word in self.name.following)

    @cached_property
    def prominence(self) -> float:
        """A rough measure of how much it looks like the visible byline."""
        if self.place is None:
            return 0
        marks = self.name.marks
        nearness = 1 / (1 + abs(self.place.from_headline) / 12 + self.place.prose_between / 3)
        if slot := self.slot:
            nearness = max(nearness, 0.5)
        signs = 2.0 * self.labelled + 2 * bool(marks & SIGNED) + (bool(marks & _NEAR_AUTHOR) or self.job_follows)
        signs = signs or 1.5 * bool(slot and self.stands_alone)
        if marks and self.place.alike > 3 and not slot:
            signs /= 2  # One of a row of teasers.
        against = bool(marks & _AWAY) + 2 * (self.name.credit in (*_OTHER_CREDITS, "places"))
        return (signs + 1) * (0.4 + nearness) - against - 1


class Claim:
    """One name's claim to be an author. `evidence` is a rough sum by which the ranker compares it with its rivals."""

    def __init__(self, mentions: Sequence[Mention], outlets: set[str]) -> None:
        self.mentions = mentions
        self.visible = [mention for mention in mentions if mention.place]
        self.name = _best_spelling([mention.name for mention in mentions])
        self.key = self.name.key
        self.is_outlet = self.key.removeprefix("the") in outlets
        self.siblings = {name.key for mention in mentions for name in mention.siblings}
        self.declarations = {mention.candidate.origin for mention in mentions} - {"line", "title"}
        self.prominence = max((mention.prominence for mention in self.visible), default=0)
        support = max(self.prominence, 0) + 1.5 * min(len(self.declarations), 2)
        self.evidence = support + (self.name.personal and support > 0)

    def is_declared(self, kind: str) -> bool:
        """Whether structured data calls it a `person`, or an `organisation`."""
        return any(mention.candidate.declared == kind for mention in self.mentions)

    @property
    def is_listed(self) -> bool:
        """Whether a byline names it as a person, or after an "and"."""
        return any(
            mention.labelled
            and (self.name.personal or any("conjunctions" in word.kinds for word in mention.name.label))
            for mention in self.visible
            if self.name.collective or not self.name.text.islower()
        )

    def overlaps(self, other: "Claim") -> bool:
        """Whether one name is a shorter form of the other. Two in one list, as Jan Li and Jan Lind, never are."""
        return (self.key in other.key or other.key in self.key) and (self is other or other.key not in self.siblings)


def gather_claims(article: Article, candidates: Sequence[BylineCandidate]) -> list[Claim]:
    """The names that may be authors, in the order of their first mention."""
    words = vocabulary(article.lang)
    mentions: dict[str, list[Mention]] = defaultdict(list)
    for candidate in candidates:
        if candidate.origin not in ("outlet", "hint"):
            names = read_names(
                candidate.text, words, candidate.marks, candidate.place.before if candidate.place else ""
            )
            for position, name in enumerate(names):
                mention = Mention(candidate, names, position)
                if _is_plausible(mention) and (name.key in mentions or len(mentions) < _MOST_CLAIMS):
                    mentions[name.key].append(mention)
    outlets = outlet_keys(article, candidates)
    claims = [claim for group in mentions.values() if _has_a_chance(claim := Claim(group, outlets))]
    signed = any(mention.labelled and claim.name.personal for claim in claims for mention in claim.visible)
    return [claim for claim in claims if not _is_ruled_out(claim, signed)]


def outlet_keys(article: Article, candidates: Sequence[BylineCandidate]) -> set[str]:
    """The outlet's names. A host also counts without its endings."""
    names = [article.site_name or "", *(c.text for c in candidates if c.origin == "outlet")]
    names += [label for name in names if " " not in name for label in name.split(".")[:-1]]
    return {name_key(name).removeprefix("the") for name in names} - {""}


def _best_spelling(names: Sequence[Name]) -> Name:
    """The commonest, preferring one with spaces that is neither all capitals nor all lower case."""
    if len(names) == 1:
        return names[0]
    counts = Counter(name.text for name in names)
    return max(names, key=lambda n: (len(n.words), not n.text.isupper(), not n.text.islower(), counts[n.text]))


def _is_plausible(mention: Mention) -> bool:
    """An unmarked run of words needs the shape of a name. The ranker sees no reporter's town and no comment."""
    name, place = mention.name, mention.place
    if mention.position and name.label and "places" in name.label[-1].kinds:
        return False
    if place is None and mention.candidate.origin != "title":
        return True
    if name.marks & Mark.COMMENT.value and place and place.from_body_end > 0:
        return False
    if "unspaced" in name.kinds:
        return _is_plausible_unspaced(mention)
    signed = bool(name.marks & _NEAR_AUTHOR) or mention.labelled
    if "lower" in name.words[0].kinds:
        return len(name.words) <= 2 and (signed or name.collective or name.credit == "source")
    if signed or name.collective or name.credit in ("source", *_OTHER_CREDITS):
        return True
    following = name.following[0].kinds
    starts_sentence = "lower" in following and "conjunctions" not in following
    return len(name.words) <= 4 and (name.personal or (len(mention.siblings) <= 3 and not starts_sentence))


def _is_plausible_unspaced(mention: Mention) -> bool:
    """Chinese has no capitals, and its word for a reporter also starts ordinary sentences."""
    name, following = mention.name, mention.name.following[0]
    if len(name.text) > 12 or (following.text == ":" and not (name.personal and mention.labelled)):
        return False
    if name.marks & _NEAR_AUTHOR:
        return True
    if name.personal:
        bracketed = any(word.text == ")" for word in name.following[:3])
        return bool(name.credit) or bracketed or (len(mention.siblings) <= 8 and following.text not in (",", "。"))
    introduced = any(word.text in (":", "/") for word in name.label[-2:])
    closed = len(name.text) <= 4 and (following.text == ")" or "places" in following.kinds)
    return name.credit is not None and (introduced or closed)


def _has_a_chance(claim: Claim) -> bool:
    """Spares the ranker half of all names: those with no declaration, no sign and no shape in their favour."""
    name = claim.name
    least = -1 if name.personal or name.collective else 0 if len(name.words) > 1 else 0.3
    return bool(claim.declarations) or claim.prominence > least


def _could_be_byline(mention: Mention) -> bool:
    """A masthead or a copyright notice is visible too, but signs nothing."""
    marked = mention.labelled or mention.name.credit == "source" or bool(mention.name.marks & _NEAR_AUTHOR)
    return marked or (mention.place is not None and mention.place.from_headline > 0 >= mention.place.from_body_start)


def _is_ruled_out(claim: Claim, signed: bool) -> bool:
    """Upload accounts, photographers and editors are no authors, nor is an outlet that only metadata names.

    Metadata can speak for a photographer, who may have written the story too, unless the page is `signed` by another.
    """
    name, visible = claim.name, claim.visible
    if "accounts" in name.words[-1].kinds or all("placeholders" in word.kinds for word in name.words):
        return True
    if claim.is_outlet and not name.personal and not any(map(_could_be_byline, visible)):
        return True
    if not visible:
        only_credited = all(mention.name.credit in _OTHER_CREDITS for mention in claim.mentions)
        return only_credited or (claim.is_outlet and not name.personal and not claim.is_declared("person"))
    others = [mention for mention in visible if mention.name.credit not in _OTHER_CREDITS]
    if len(others) == len(visible) or any(m.labelled or m.name.marks & SIGNED or name.collective for m in others):
        return False
    return signed or "unspaced" in name.kinds or not claim.declarations
