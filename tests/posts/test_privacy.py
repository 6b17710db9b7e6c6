import contextlib
import zlib

import pytest
import sqlalchemy as sa

from newsvoices.byline.posts import PostAuthors
from newsvoices.byline.stage import Byliner
from newsvoices.extractor.dom import parse
from newsvoices.extractor.posts import find_posts
from newsvoices.extractor.stage import Extractor
from newsvoices.schemas.events import FetchedPage
from newsvoices.settings import Settings
from tests.support.articles import capture
from tests.support.discussions import ARTICLE_URL, NAMES, commented


def discussion(article_id="a", page=None, **settings):
    records = find_posts(parse((page or commented(count=8)).encode()), ARTICLE_URL).records
    return PostAuthors(Settings(**settings)).discussion(records, article_id)


def test_each_commenter_is_counted_once_however_the_name_is_typed():
    found = discussion(page=commented(count=8).replace("marsh_wren61", "Marsh_Wren61", 1))
    assert (found.posts, len(found.commenters)) == (8, 6)


def test_hashes_repeat_only_with_the_same_key_and_article():
    hashes = set(discussion(commenter_key="one").commenters)
    assert hashes == set(discussion(commenter_key="one").commenters)
    assert hashes.isdisjoint(discussion(commenter_key="two").commenters)
    assert hashes.isdisjoint(discussion("b", commenter_key="one").commenters)


def test_default_key_is_not_a_constant():
    assert set(discussion().commenters).isdisjoint(discussion().commenters)


def test_operator_can_opt_in_to_names():
    assert discussion(keep_commenter_names=True).commenters == tuple(sorted(NAMES))


def names_in(text):
    return [name for name in NAMES if name.lower() in text.lower()]


def test_names_reach_the_byline_service_and_go_no_further():
    page = FetchedPage(capture=capture(1, url=ARTICLE_URL), compressed=zlib.compress(commented(count=6).encode()))
    (extracted,) = Extractor(Settings()).process([page])
    (bylined,) = Byliner(Settings()).process([extracted])
    assert names_in(extracted.model_dump_json()) == NAMES
    assert names_in(bylined.model_dump_json()) == []
    assert len(bylined.discussion.commenters) == 6


def as_text(value):
    with contextlib.suppress(TypeError, zlib.error):
        value = zlib.decompress(value)
    return repr(value)


@pytest.mark.parametrize(("opted_in", "kept"), [("", []), ("true", NAMES)], ids=["by default", "opted in"])
def test_only_the_raw_page_keeps_names_unless_the_operator_opts_in(cli, tmp_path, store_url, engine, opted_in, kept):
    (tmp_path / "ferry.html").write_text(commented(count=8), "utf-8")
    env = {"NEWSVOICES_KEEP_COMMENTER_NAMES": opted_in}
    done = cli("import", "ferry.html", "--outlet", "Courier", "--db", store_url, "--workers", "1", env=env)
    assert done.returncode == 0, done.stderr
    stored = sa.MetaData()
    stored.reflect(engine)
    with engine.connect() as connection:
        rows = {name: connection.execute(table.select()).mappings().all() for name, table in stored.tables.items()}
    assert [(row["posts"], row["commenters"]) for row in rows["articles"]] == [(8, 6)]
    del rows["pages"]
    assert (
        names_in(" ".join(as_text(value) for table in rows.values() for row in table for value in row.values())) == kept
    )
    assert names_in(done.stdout + done.stderr) == []
