"""Gathers the places where a page mentions each name, and sets aside those that cannot be authors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from newsvoices.byline.names import Name, name_key, read_names
from newsvoices.byline.vocabulary import Vocabulary, vocabulary
from newsvoices.schemas.articles import Article
from newsvoices.schemas.bylines import BylineCandidate, Mark

SIGNED = int(Mark.AUTHOR | Mark.BYLINE | Mark.REL_AUTHOR | Mark.MICRODATA | Mark.PROFILE_LINK)
_NEAR_AUTHOR = SIGNED | int(Mark.IN_AUTHOR)
_OTHER_CREDITS = ("pictures", "editing")
_MOST_CLAIMS = 120


@dataclass(slots=True)
class Mention:
    """A name in one candidate, among the others that it holds."""

    name: Name
    candidate: BylineCandidate
    siblings: Sequence[Name]
    position: int

    @property
    def labelled(self) -> bool:
        """Whether words call it an author."""
        return self.name.credit in ("writing", "by")


@dataclass(eq=False)
class Claim:
    """One name's claim to be an author."""

    key: str
    mentions: list[Mention] = field(default_factory=list)
    is_outlet: bool = False

    @cached_property
    def visible(self) -> list[Mention]:
        """The mentions that a reader sees."""
        return [mention for mention in self.mentions if mention.candidate.place]

    @cached_property
    def siblings(self) -> set[str]:
        """The keys of the names that share a line or a declaration with it."""
        return {name.key for mention in self.mentions for name in mention.siblings}

    @cached_property
    def origins(self) -> set[str]:
        """The kinds of metadata that declare it an author."""
        return {mention.candidate.origin for mention in self.mentions} - {"line", "title"}

    def is_declared(self, kind: str) -> bool:
        """Whether structured data calls it a `person`, or an `organisation`."""
        return any(mention.candidate.declared == kind for mention in self.mentions)

    def overlaps(self, other: "Claim") -> bool:
        """Whether one name is a shorter form of the other. Two in one list, as Jan Li and Jan Lind, never are."""
        return (self.key in other.key or other.key in self.key) and (self is other or other.key not in self.siblings)

    @cached_property
    def name(self) -> Name:
        """Its commonest spelling, preferring one with spaces that is neither all capitals nor all lower case."""
        names = [mention.name for mention in self.mentions]
        texts = [name.text for name in names]
        return max(names, key=lambda n: (len(n.words), not n.text.isupper(), not n.text.islower(), texts.count(n.text)))


def gather_claims(article: Article, candidates: Sequence[BylineCandidate]) -> list[Claim]:
    """The names that may be authors, in the order of their first mention."""
    words = vocabulary(article.lang)
    claims: dict[str, Claim] = {}
    for candidate in candidates:
        names = _names(candidate, words)
        for position, name in enumerate(names):
            mention = Mention(name, candidate, names, position)
            if _is_plausible(mention) and (name.key in claims or len(claims) < _MOST_CLAIMS):
                claims.setdefault(name.key, Claim(name.key)).mentions.append(mention)
    outlets = outlet_keys(article, candidates)
    for claim in claims.values():
        claim.is_outlet = claim.key in outlets or claim.key.removeprefix("the") in outlets
    signed = any(m.labelled and m.name.personal and m.candidate.place for c in claims.values() for m in c.mentions)
    return [claim for claim in claims.values() if not _is_ruled_out(claim, signed)]


def outlet_keys(article: Article, candidates: Sequence[BylineCandidate]) -> set[str]:
    """The outlet's names. A host also counts without its endings."""
    names = [article.site_name or "", *(c.text for c in candidates if c.origin == "outlet")]
    names += [label for name in names if " " not in name for label in name.split(".")[:-1]]
    return {name_key(name).removeprefix("the") for name in names} - {""}


def _names(candidate: BylineCandidate, words: Vocabulary) -> list[Name]:
    if candidate.origin == "outlet":
        return []
    return read_names(candidate.text, words, candidate.marks, candidate.place.before if candidate.place else "")


def _is_plausible(mention: Mention) -> bool:
    """An unmarked run of words needs the shape of a name, and the ranker sees no reader's comment."""
    name, place = mention.name, mention.candidate.place
    if place is None and mention.candidate.origin != "title":
        return True
    if name.marks & Mark.COMMENT.value and place and place.from_body_end > 0:
        return False
    if name.has("unspaced"):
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
    if len(name.text) > 12 or following.text == ":":
        return False
    if name.marks & _NEAR_AUTHOR:
        return True
    if name.personal:
        return name.credit is not None or (len(mention.siblings) <= 4 and following.text not in (",", "。"))
    introduced = any(word.text in (":", "/") for word in name.label[-2:])
    closed = len(name.text) <= 4 and (following.text == ")" or "places" in following.kinds)
    return name.credit is not None and (introduced or closed)


def _is_ruled_out(claim: Claim, signed: bool) -> bool:
    """Upload accounts, photographers and editors are no authors, nor is an outlet that only metadata names.

    Metadata can speak for a photographer, who may have written the story too, unless the page is `signed` by another.
    """
    name, visible = claim.name, claim.visible
    if "accounts" in name.words[-1].kinds or all("placeholders" in word.kinds for word in name.words):
        return True
    if not visible:
        return claim.is_outlet and not (name.personal and claim.is_declared("person"))
    credits = [mention.name.credit for mention in visible]
    if any(mention.labelled for mention in visible) or not any(credit in _OTHER_CREDITS for credit in credits):
        return False
    if name.collective:
        return all(credit in _OTHER_CREDITS for credit in credits) and len(visible) == len(claim.mentions)
    only_credited = all(m.name.credit in _OTHER_CREDITS or not m.name.marks & SIGNED for m in visible)
    return only_credited and (signed or name.has("unspaced") or len(visible) == len(claim.mentions))
