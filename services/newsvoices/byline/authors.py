"""Turns chosen names into authors: a person with a gender, or an organisation."""

from collections.abc import Iterator

from newsvoices.byline.claims import Claim, Mention
from newsvoices.byline.names import Name
from newsvoices.people.gender import Clue, judge
from newsvoices.people.lexicon import lexicon
from newsvoices.schemas.articles import Author


def author_of(claim: Claim, lang: str | None) -> Author:
    """The author that a claim names."""
    name = claim.name.text
    if _is_organisation(claim):
        return Author(name=name, kind="organisation")
    clues = {clue: None for mention in claim.mentions for clue in _clues(mention.name, lang)}
    gender, evidence = judge(name, lang, clues)
    return Author(name=name, kind="person", gender=gender, evidence=evidence)


def is_given_author(mention: Mention) -> bool:
    """Whether a name in an imported byline is an author, and not the town, employer or job of the one before."""
    name = mention.name
    if not any(earlier.personal for earlier in mention.siblings[: mention.position]):
        return True
    if "agencies" in name.kinds or any("conjunctions" in word.kinds or word.text == ";" for word in name.label):
        return True
    unlisted_name = len(name.words) > 1 and not name.collective and "jobs" not in name.following[0].kinds
    return name.personal or "unspaced" in name.kinds or unlisted_name


def _is_organisation(claim: Claim) -> bool:
    """Sites often declare a desk to be a person, so the name's own words come first."""
    name = claim.name
    if name.collective:
        return True
    if name.personal:
        return claim.is_outlet and not claim.is_declared("person")
    acronym_or_host = len(name.words) == 1 and (name.text.isupper() or "host" in name.kinds)
    return claim.is_outlet or claim.is_declared("organisation") or acronym_or_host


def _clues(name: Name, lang: str | None) -> Iterator[Clue]:
    """A title or feminine noun just before the name, or a feminine job after it. Masculine nouns serve for anyone."""
    titles = lexicon(lang).titles
    for word in name.label[-3:]:
        if "titles" in word.kinds and (gender := titles.get(word.text.lower().rstrip("."))):
            yield Clue(gender, "title", word.text)
        elif "feminine" in word.kinds and not any(
            other.text == "," or "conjunctions" in other.kinds for other in name.label
        ):
            yield Clue("F", "grammar", word.text)
    job = name.following[name.following[0].text == "," :][:2]
    if job and {"feminine", "jobs"} <= job[0].kinds and job[-1].text != ":":
        yield Clue("F", "grammar", job[0].text)
