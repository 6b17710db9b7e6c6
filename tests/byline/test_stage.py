import datetime as dt

import pytest

from newsvoices.byline.stage import Byliner
from newsvoices.errors import UsageError
from newsvoices.extractor.candidates import given_candidate
from newsvoices.inference.model import find_model, write_model
from newsvoices.schemas.articles import Article, Capture
from newsvoices.schemas.events import ExtractedArticle
from newsvoices.settings import Settings


def event(*bylines):
    capture = Capture(article_id="a", url=None, outlet="Courier", captured_at=dt.datetime(2025, 3, 4, tzinfo=dt.UTC))
    return ExtractedArticle(
        capture=capture,
        article=Article(lang="en"),
        candidates=tuple(map(given_candidate, bylines)),
        models={"body": "1"},
    )


def test_each_article_gets_its_own_authors_and_the_model_versions(byliner):
    sent = [ExtractedArticle.model_validate_json(e.model_dump_json()) for e in (event("By Nora Quill"), event())]
    signed, unsigned = byliner.process(sent)
    assert [author.name for author in signed.authors] == ["Nora Quill"]
    assert unsigned.authors == ()
    assert signed.models == {"body": "1"} | {
        name: find_model(name, None).manifest.version for name in ("byline", "posts")
    }


def test_a_model_made_for_other_features_is_refused(tmp_path):
    write_model(tmp_path / "byline", find_model("byline", None).graph, ("byline-features-0", "words"), {})
    with pytest.raises(UsageError, match="another release"):
        Byliner(Settings(models=tmp_path))
