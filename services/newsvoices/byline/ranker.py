"""The learned ranker: which of a page's names are its authors, if any."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from newsvoices.byline.claims import Claim, gather_claims
from newsvoices.byline.features import FEATURE_SET, describe, to_matrix
from newsvoices.errors import UsageError
from newsvoices.inference.model import find_model
from newsvoices.schemas.articles import Article
from newsvoices.schemas.bylines import BylineCandidate


class Ranker:
    """Boosted trees that give each name the probability of being an author."""

    def __init__(self, models: Path | None) -> None:
        model = find_model("byline", models)
        if model.manifest.labels[:1] != (FEATURE_SET,):
            raise UsageError(f"{model.folder}: the model was made for another release of newsvoices; train it again")
        self.version = model.manifest.version
        self._columns = {name: n for n, name in enumerate(model.manifest.labels[1:])}
        self._thresholds = model.manifest.thresholds
        self._session = model.session()

    def authors(self, article: Article, candidates: Sequence[BylineCandidate]) -> list[Claim]:
        """The claims that it accepts."""
        claims = gather_claims(article, candidates)
        if not claims:
            return []
        features = to_matrix(describe(article, candidates, claims), self._columns)
        (probabilities,) = self._session.run(["probabilities"], {"features": features})
        return choose(claims, probabilities[:, 1].tolist(), self._thresholds)


def choose(claims: Sequence[Claim], scores: Sequence[float], thresholds: Mapping[str, float]) -> list[Claim]:
    """The best name and its co-authors, in the page's order, or nobody when even the best is doubtful."""
    ranked = sorted(zip(scores, claims, strict=True), key=lambda pair: -pair[0])
    people = [claim for score, claim in ranked if claim.name.personal and score >= thresholds["beside"]]
    chosen: list[Claim] = []
    for score, claim in ranked:
        if score >= thresholds[_standing(claim, chosen)] and not any(map(claim.overlaps, chosen)):
            full_names = filter(claim.overlaps, people if len(claim.name.words) == 1 else ())
            chosen.append(next(full_names, claim))
    return [claim for claim in claims if claim in chosen]


def _standing(claim: Claim, chosen: Sequence[Claim]) -> str:
    """Which threshold applies. The closer a name stands to a chosen author, the less evidence it needs.

    A first author that no reader sees may be the uploader, and one that is no person may be the outlet's stamp,
    unless a label introduces it. A person whom both the page and its metadata name needs little more.
    """
    if not chosen:
        if claim.visible and claim.name.personal:
            return "beside" if claim.declarations else "person"
        return "person" if any(mention.labelled for mention in claim.visible) else "other"
    name = claim.name
    may_be_person = name.personal or (len(name.words) > 1 and not name.collective)
    if not (may_be_person or claim.is_listed) and any(other.name.personal for other in chosen):
        return "elsewhere"  # Most likely an employer, a job or a town.
    if any(claim.key in other.siblings for other in chosen):
        return "listed" if claim.is_listed else "beside"
    return "beside" if any(claim.declarations & other.declarations for other in chosen) else "elsewhere"
