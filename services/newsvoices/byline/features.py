"""The numbers from which the ranker judges each name. None names a language or a site."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from newsvoices.byline.claims import SIGNED, Claim, Mention, outlet_keys
from newsvoices.byline.names import Name, name_key
from newsvoices.schemas.articles import Article
from newsvoices.schemas.bylines import BylineCandidate, Mark, Place

Features = dict[str, float]

FEATURE_SET = "byline-features-2"
"""A model's first label. Change it when a feature changes its meaning, so that older models are refused."""

_WORD_KINDS = {"particles", "links", "initial", "teams", "agencies", "caseless", "unspaced", "lower", "host"}
_FOLLOWING_KINDS = {"jobs", "number", "months", "lower", "upper", "conjunctions", "places", "writing", "noise"}
_TEXT_READ = 8000
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)").search


def describe(article: Article, candidates: Sequence[BylineCandidate], claims: Sequence[Claim]) -> list[Features]:
    """The features of each claim. An absent feature is zero."""
    page = _Page(article, candidates)
    rows = []
    for claim in claims:
        row = _shape(claim.name) | _support(claim) | page.echoes(claim)
        if sightings := [(mention, mention.place) for mention in claim.mentions if mention.place]:
            mention, place = max(sightings, key=lambda sighting: sighting[0].prominence)
            row |= _neighbours(mention) | _position(place) | _signature(mention, place) | _slots(claim)
            row["alike"] = place.alike if mention.name.marks else 0  # Plain lines share no template.
        rows.append(row)
    people = [row.get("from_headline", -1) for row in rows if row["personal"]]
    contenders = sorted((claim for claim in claims if claim.evidence > 0), key=lambda claim: -claim.evidence)
    for claim, row in zip(claims, rows, strict=True):
        row |= _rivalry(claim, [rival for rival in contenders if rival is not claim])
        row["nearer_people"] = sum(0 <= distance < row.get("headline_distance", 0) for distance in people)
    return rows


def to_matrix(rows: Sequence[Features], columns: Mapping[str, int]) -> NDArray[np.float32]:
    """The rows as the model's input, without the features that it does not know."""
    matrix = np.zeros((len(rows), len(columns) + 1), np.float32)
    for values, row in zip(matrix, rows, strict=True):
        values[[columns.get(name, -1) for name in row]] = list(row.values())
    return matrix[:, :-1]


class _Page:
    """Where else on the page a name occurs."""

    def __init__(self, article: Article, candidates: Sequence[BylineCandidate]) -> None:
        self._outlets = outlet_keys(article, candidates)
        self._title, self._text = name_key(article.title or ""), article.text[:_TEXT_READ]
        self._hints = name_key("".join(c.text for c in candidates if c.origin == "hint" or "@" in c.text))

    def echoes(self, claim: Claim) -> Features:
        name, text = claim.name, self._text
        in_text, last_word = text.count(name.text), name.words[-1].text
        common = sum(f" {word.text.lower()} " in text for word in name.words if word.text.istitle())
        return {
            "outlet": claim.is_outlet,
            "house": not name.personal and (claim.is_outlet or (name.collective and "agencies" not in name.kinds)),
            "holds_outlet": any(outlet in claim.key for outlet in self._outlets if len(outlet) > 3),
            "within_outlet": any(claim.key in outlet for outlet in self._outlets),
            "in_title": claim.key in self._title,
            "in_text": in_text,
            "last_word_in_text": text.count(last_word) - in_text,
            "common_words": common / len(name.words),
            "in_hints": self._hints.count(claim.key),
            "last_word_in_hints": self._hints.count(name_key(last_word)) if len(last_word) > 3 else 0,
        }


def _shape(name: Name) -> Features:
    return {
        "words": len(name.words),
        "characters": len(name.text),
        "personal": name.personal,
        "collective": name.collective,
        "starts_given": bool(name.words[0].kinds & {"given", "surname"}),
        "given_words": sum("given" in word.kinds for word in name.words),
        "capitals": name.text.isupper(),
        "digits": any(map(str.isdigit, name.text)),
        "possessive": "'s" in name.text or "’s" in name.text,
        **{f"has_{kind}": 1 for kind in name.kinds & _WORD_KINDS},
    }


def _support(claim: Claim) -> Features:
    """All that speaks for a name, over all of its mentions."""
    visible = claim.visible
    declared = [mention for mention in claim.mentions if mention.candidate.origin in claim.declarations]
    return {
        **{f"from_{mention.candidate.origin}": 1 for mention in claim.mentions},
        **{f"declared_{mention.candidate.declared}": 1 for mention in declared if mention.candidate.declared},
        **{f"any_{mention.name.credit}": 1 for mention in claim.mentions if mention.name.credit},
        **_flags("any_", reduce(or_, (mention.name.marks for mention in visible), 0)),
        "declarations": len(claim.declarations),
        "declared_share": max((len(m.name.text) / len(m.candidate.text) for m in declared), default=0),
        "declared_position": min((mention.position for mention in declared), default=-1),
        "nearest": min((abs(mention.place.from_headline) for mention in visible if mention.place), default=-1),
        "whole_lines": sum(len(mention.siblings) == 1 for mention in visible),
        "sightings": len(visible),
        "signed_sightings": sum(bool(mention.name.marks & SIGNED) for mention in visible),
        "prominence": claim.prominence,
        "evidence": claim.evidence,
    }


def _rivalry(claim: Claim, rivals: Sequence[Claim]) -> Features:
    """How a name stands against the others, which come strongest first."""
    return {
        "within_other": next((rival.evidence for rival in rivals if claim.key in rival.key), 0),
        "holds_other": next((rival.evidence for rival in rivals if rival.key in claim.key), 0),
        "sibling_evidence": next((rival.evidence for rival in rivals if rival.key in claim.siblings), 0),
        "twin_evidence": next((rival.evidence for rival in rivals if rival.declarations & claim.declarations), 0),
        "person_rival": next((rival.evidence for rival in rivals if rival.name.personal), 0),
        "lead": claim.evidence - (rivals[0].evidence if rivals else 0),
        "stronger_rivals": sum(rival.evidence > claim.evidence for rival in rivals),
        "declared_rivals": sum(bool(rival.declarations) for rival in rivals),
        "declared_people": sum(rival.name.personal for rival in rivals if rival.declarations),
        "rival_prominence": max((rival.prominence for rival in rivals), default=0),
    }


def _neighbours(mention: Mention) -> Features:
    """One visible mention's markup, and the rest of its line."""
    name, text = mention.name, mention.candidate.text
    label = [word for word in name.label if word.text != "\t"]
    before, before_kinds = label[-1] if label else ("", frozenset[str]())
    earlier = mention.siblings[: mention.position]
    return {
        **_flags("", name.marks),
        **{f"then_{kind}": 1 for kind in name.following[0].kinds & _FOLLOWING_KINDS},
        f"credit_{name.credit}": 1,
        "then_end": not name.following[0].text,
        "job_follows": mention.job_follows,
        "label_words": len(label),
        "after_conjunction": "conjunctions" in before_kinds,
        "after_title": "titles" in before_kinds,
        "after_comma": before == ",",
        "after_colon": before == ":",
        "after_job": any("jobs" in word.kinds for word in label),
        "bracketed": any(word.text in "([【" for word in label),
        "position": mention.position,
        "job_before": any(other.personal and any("jobs" in w.kinds for w in other.following) for other in earlier),
        "people_before": sum(other.personal for other in earlier),
        "prose_before": sum(len(other.words) for other in earlier if "lower" in other.kinds),
        "names_in_line": len(mention.siblings),
        "people_in_line": sum(other.personal for other in mention.siblings),
        "line_length": len(text),
        "line_share": len(name.text) / len(text),
        "whole_piece": name.text in text.split("\t"),
        "line_digits": sum(map(str.isdigit, text)),
        "line_is_sentence": text.endswith((".", "。", "?", "!")),
    }


def _signature(mention: Mention, place: Place) -> Features:
    """The two ways to sign with no label and no markup, which trees would need many examples to piece together."""
    name, siblings = mention.name, mention.siblings
    bare = name.personal and siblings[0].personal and len(mention.candidate.text) <= len(name.text) * len(siblings) + 8
    return {
        "bare_under_headline": bare and 0 < place.from_headline <= 3 and not place.prose_between,
        "bare_at_body_end": bare and 0 <= place.from_body_end <= 1 and place.in_body,
        "labelled_person": name.personal and mention.labelled,
    }


def _slots(claim: Claim) -> Features:
    """What speaks for a name in the usual places of a byline, over all of its sightings."""
    row: Features = {}
    for mention in claim.visible:
        if (slot := mention.slot) and (place := mention.place):
            name, alone = mention.name, mention.stands_alone
            signed = mention.labelled or bool(name.marks & SIGNED)
            short = len(mention.candidate.text) <= 40 and name.credit != "pictures"
            signs = {
                "alone": alone,
                "alone_unspaced": alone and {"unspaced", "given"} <= name.kinds,
                "alone_by_date": alone and any(map(_YEAR, (mention.candidate.text, place.before, place.after))),
                "labelled_person": name.personal and mention.labelled,
                "signed_person": name.personal and signed,
                "agency": "agencies" in name.kinds and short and not name.marks & Mark.CAPTION.value,
            }
            row |= {f"{where}_{sign}": 1 for sign, seen in signs.items() if seen for where in (slot, "slot")}
    return row


def _position(place: Place) -> Features:
    return {
        "from_headline": place.from_headline,
        "headline_distance": abs(place.from_headline),
        "from_body_start": place.from_body_start,
        "from_body_end": place.from_body_end,
        "prose_between": place.prose_between,
        "steps_to_headline": place.steps_to_headline,
        "in_body": place.in_body,
        "after_picture": place.after_picture,
        "digits_above": sum(map(str.isdigit, place.before)),
        "digits_below": sum(map(str.isdigit, place.after)),
        "length_above": len(place.before),
        "length_below": len(place.after),
    }


@lru_cache(maxsize=4096)
def _flags(prefix: str, marks: int) -> Features:
    return {f"{prefix}{mark.name}": 1 for mark in Mark if marks & mark.value}
