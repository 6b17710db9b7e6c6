"""The numbers from which the ranker judges each name. None depends on the language or the site."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from newsvoices.byline.claims import SIGNED, Claim, Mention, outlet_keys
from newsvoices.byline.names import Name, name_key
from newsvoices.schemas.articles import Article
from newsvoices.schemas.bylines import BylineCandidate, Mark

Features = dict[str, float]

FEATURE_SET = "byline-features-1"
"""A model's first label. Change it when a feature changes its meaning, so that older models are refused."""

_DECLARED = ("json_ld", "json_ld_other", "meta", "meta_other", "script")
_WORD_KINDS = (
    "particles",
    "links",
    "initial",
    "teams",
    "accounts",
    "agencies",
    "caseless",
    "unspaced",
    "lower",
    "host",
)
_FOLLOWING_KINDS = ("jobs", "number", "months", "lower", "upper", "conjunctions", "places", "writing", "noise")
_MARKS = [(mark.name or "", mark.value) for mark in Mark]
_AWAY = int(Mark.TEASER | Mark.ASIDE | Mark.OTHER_ARTICLE | Mark.CAPTION | Mark.COMMENT | Mark.QUOTE)


def describe(article: Article, candidates: Sequence[BylineCandidate], claims: Sequence[Claim]) -> list[Features]:
    """The features of each claim. An absent feature is zero."""
    outlets = outlet_keys(article, candidates)
    title, text = name_key(article.title or ""), article.text[:12_000]
    rows = []
    for claim in claims:
        name, visible = claim.name, claim.visible
        row = _shape(name) | _support(claim, visible)
        row["outlet"] = claim.is_outlet
        row["holds_outlet"] = any(outlet in claim.key for outlet in outlets if len(outlet) > 3)
        row["within_outlet"] = any(claim.key in outlet for outlet in outlets)
        row["in_title"] = claim.key in title
        row["in_text"] = text.count(name.text)
        row["last_word_in_text"] = text.count(name.words[-1].text) - row["in_text"]
        row["common_words"] = sum(f" {w.text.lower()} " in text for w in name.words if w.text.istitle()) / len(
            name.words
        )
        if visible:
            row |= _setting(max(visible, key=_prominence))
        rows.append(row)
    people = [row.get("from_headline", -1) for row in rows if row["personal"]]
    for claim, row in zip(claims, rows, strict=True):
        others = [
            (other, its) for other, its in zip(claims, rows, strict=True) if other is not claim and its["evidence"] > 0
        ]
        row["within_other"] = max((its["evidence"] for other, its in others if claim.key in other.key), default=0)
        row["holds_other"] = max((its["evidence"] for other, its in others if other.key in claim.key), default=0)
        row["lead"] = row["evidence"] - max((its["evidence"] for _, its in others), default=0)
        row["stronger_rivals"] = sum(its["evidence"] > row["evidence"] for _, its in others)
        row["declared_rivals"] = sum(its["declarations"] > 0 and its["personal"] > 0 for _, its in others)
        row["rival_prominence"] = max((its.get("prominence", 0) for _, its in others), default=0)
        row["twin_evidence"] = max(
            (its["evidence"] for other, its in others if claim.origins & other.origins), default=0
        )
        row["person_rival"] = max((its["evidence"] for _, its in others if its["personal"]), default=0)
        row["declared_others"] = sum(its["declarations"] > 0 for _, its in others)
        row["nearer_people"] = sum(0 <= distance < row.get("headline_distance", 0) for distance in people)
        row["sibling_evidence"] = max(
            (its["evidence"] for other, its in others if other.key in claim.siblings), default=0
        )
    return rows


def to_matrix(rows: Sequence[Features], columns: Mapping[str, int]) -> NDArray[np.float32]:
    """The rows as the model's input, without the features that it does not know."""
    matrix = [[0.0] * (len(columns) + 1) for _ in rows]
    for values, row in zip(matrix, rows, strict=True):
        for name, value in row.items():
            values[columns.get(name, -1)] = value
    return np.array(matrix, np.float32).reshape(-1, len(columns) + 1)[:, :-1]


def _shape(name: Name) -> Features:
    words = name.words
    return {
        "words": len(words),
        "characters": len(name.text),
        "personal": name.personal,
        "collective": name.collective,
        "starts_given": bool(words[0].kinds & {"given", "surname"}),
        "given_words": sum("given" in word.kinds for word in words),
        "capitals": name.text.isupper(),
        "digits": any(map(str.isdigit, name.text)),
        "possessive": "'s" in name.text or "’s" in name.text,
        **{f"has_{kind}": 1 for word in words for kind in word.kinds.intersection(_WORD_KINDS)},
    }


def _support(claim: Claim, visible: Sequence[Mention]) -> Features:
    """All that speaks for a name, over all of its mentions."""
    declared = [mention for mention in claim.mentions if mention.candidate.origin in _DECLARED]
    origins = {mention.candidate.origin for mention in claim.mentions}
    marks = reduce(or_, (mention.name.marks for mention in visible), 0)
    declarations = len(origins.intersection(_DECLARED))
    prominence = max(map(_prominence, visible), default=0)
    return {
        **{f"from_{origin}": 1 for origin in origins},
        **{f"declared_{mention.candidate.declared}": 1 for mention in declared if mention.candidate.declared},
        **{f"any_{mention.name.credit}": 1 for mention in claim.mentions if mention.name.credit},
        **{f"any_{name}": 1 for name, bit in _MARKS if marks & bit},
        "declarations": declarations,
        "declared_share": max((len(m.name.text) / len(m.candidate.text) for m in declared), default=0),
        "declared_position": min((mention.position for mention in declared), default=-1),
        "nearest": min((abs(m.candidate.place.from_headline) for m in visible if m.candidate.place), default=-1),
        "whole_lines": sum(len(mention.siblings) == 1 for mention in visible),
        "sightings": len(visible),
        "signed_sightings": sum(bool(mention.name.marks & SIGNED) for mention in visible),
        "prominence": prominence,
        "evidence": max(prominence, 0)
        + min(declarations, 2) * 1.5
        + claim.name.personal * (prominence > 0 or declarations > 0),
    }


def _prominence(mention: Mention) -> float:
    """A rough measure of how much a mention looks like the byline. It picks the mention that is described in full."""
    marks, place = mention.name.marks, mention.candidate.place
    assert place is not None
    near = 1 / (1 + abs(place.from_headline) / 12 + place.prose_between / 3)
    signs = 2 * mention.labelled + 2 * bool(marks & SIGNED) + bool(marks & Mark.IN_AUTHOR.value)
    against = bool(marks & _AWAY) + 2 * (mention.name.credit in ("pictures", "editing", "places"))
    return (signs + 1) * (0.4 + near) - against - 1


def _setting(mention: Mention) -> Features:
    """One visible mention: its markup, its neighbours in the line, and the line's place."""
    name, text, place = mention.name, mention.candidate.text, mention.candidate.place
    assert place is not None
    label = [word for word in name.label if word.text != "\t"]
    earlier = mention.siblings[: mention.position]
    return {
        **{mark: 1 for mark, bit in _MARKS if name.marks & bit},
        **{f"then_{kind}": 1 for kind in name.following[0].kinds.intersection(_FOLLOWING_KINDS)},
        f"credit_{name.credit}": 1,
        "then_end": not name.following[0].text,
        "job_follows": any(word.kinds & {"jobs", "teams"} for word in name.following),
        "label_words": len(label),
        "after_conjunction": bool(label) and "conjunctions" in label[-1].kinds,
        "after_comma": bool(label) and label[-1].text == ",",
        "after_colon": bool(label) and label[-1].text == ":",
        "after_title": bool(label) and "titles" in label[-1].kinds,
        "after_job": any("jobs" in word.kinds for word in label),
        "bracketed": any(word.text in "([【" for word in label),
        "position": mention.position,
        "people_before": sum(other.personal for other in earlier),
        "prose_before": sum(len(other.words) for other in earlier if other.has("lower")),
        "names_in_line": len(mention.siblings),
        "people_in_line": sum(other.personal for other in mention.siblings),
        "line_length": len(text),
        "line_share": len(name.text) / len(text),
        "whole_piece": name.text in text.split("\t"),
        "line_digits": sum(map(str.isdigit, text)),
        "line_is_sentence": text.endswith((".", "。", "?", "!")),
        "digits_above": sum(map(str.isdigit, place.before)),
        "digits_below": sum(map(str.isdigit, place.after)),
        "length_above": len(place.before),
        "length_below": len(place.after),
        "from_headline": place.from_headline,
        "headline_distance": abs(place.from_headline),
        "from_body_start": place.from_body_start,
        "from_body_end": place.from_body_end,
        "prose_between": place.prose_between,
        "steps_to_headline": place.steps_to_headline,
        "in_body": place.in_body,
        "after_picture": place.after_picture,
        "alike": place.alike,
    }
