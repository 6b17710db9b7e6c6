import json
from contextlib import suppress

import pytest

from newsvoices.crawler.lists import Source, read_sources, to_opml
from newsvoices.errors import UsageError
from tests.support.damage import damaged
from tests.support.sites import Reply, crawl, redirect, rss

A, B = "https://a.example/rss?x=1&y=2", "https://b.example/feed"
FULL = [Source(A, "El País", "Prensa", "es", "Europe/Madrid"), Source(B, "B, the paper")]
CLEAN = f'url,outlet,group,language,timezone\n{A},El País,Prensa,es,Europe/Madrid\n{B},"B, the paper",,,\n'


def read(tmp_path, content, name="feeds.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_sources([str(tmp_path / name)])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        "Feeds\n\nMy outlets, 2025,,,\n,,,,\n" + CLEAN.replace("\n", "\r\n\r\n") + ",,,,\n",
        f"sep=;\nMedio;Grupo;Idioma;Zona horaria; RSS \nEl País;Prensa;Español;europe/madrid;{A}\nB, the paper;;;;{B}",
        f"#\tName\tWebsite\tFEED_URL\tGroup\tLang\tTZ\n1\tEl País\ta.example\t{A}\tPrensa\tes-ES\tEurope/Madrid\n"
        f"2\tB, the paper\tb.example\tfeed://b.example/feed\n",
        f"Name;Where;Group;Language;Time Zone\nEl País;{A};Prensa;ES;Europe/Madrid\nB, the paper;{B}",
        to_opml(FULL),
    ],
)
def test_list_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    assert read(tmp_path, content) == (FULL, [])


@pytest.mark.parametrize("name", ["feeds.txt", "feeds.csv"])
def test_list_without_a_header_has_a_url_and_perhaps_a_name_on_each_line(tmp_path, name):
    content = f"My feeds\n# {A}/old\n\n {A}  # daily\nB paper, {B}\n{B}/2 Second\nc.example\n"
    expected = [Source(A), Source(B, "B paper"), Source(f"{B}/2", "Second"), Source("https://c.example")]
    assert read(tmp_path, content, name) == (expected, [])


def test_name_may_be_quoted_or_start_with_a_number_sign_and_a_bullet_is_none(tmp_path):
    assert read(tmp_path, f'"B, the paper",{B}\n') == ([Source(B, "B, the paper")], [])
    assert read(tmp_path, f"name,url\n#1 News,{B}\n") == ([Source(B, "#1 News")], [])
    assert read(tmp_path, f"1. {A}\n- {B}\n", "feeds.txt") == ([Source(A), Source(B)], [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f'url\n{B}\n"{A}\n{A}"\n', "several URLs"),
        (f'<opml><outline xmlUrl="{B}"/><outline type="include" url="{A}"/></opml>', "no xmlUrl"),
    ],
)
def test_link_that_cannot_be_followed_is_never_dropped_in_silence(tmp_path, content, cause):
    sources, (problem,) = read(tmp_path, content)
    assert sources == [Source(B)] and cause in problem


@pytest.mark.parametrize("content", [CLEAN, to_opml(FULL), f"Feeds\nB, {B}\n{A}\ufffe\n"], ids=["csv", "opml", "text"])
def test_any_damage_to_a_list_gives_sources_that_can_be_exported_or_a_refusal(tmp_path, content):
    exported = []
    for copy in damaged(content, 100):
        with suppress(UsageError):
            exported.append(to_opml(read(tmp_path, copy)[0]))
    assert len(exported) > 50


def test_comma_in_a_url_of_a_text_list_is_part_of_it(tmp_path):
    assert read(tmp_path, f"{B},1.xml", "feeds.txt") == ([Source(f"{B},1.xml")], [])


def test_title_that_is_also_a_columns_name_is_no_header(tmp_path):
    assert read(tmp_path, f"Media\n{A}\nB;{B}\n", "feeds.txt") == ([Source(A), Source(B, "B")], [])


def test_ill_formed_opml_gives_every_feed_with_its_folder(tmp_path):
    content = f"""<opml><body><outline text="Local &amp; more">
        <outline text="The "A" & co" description="<a href="x">x</a> <br/>" xmlUrl="{A}" language="unknown"/>
        <!-- <outline xmlUrl="{A}/old"/> -->
        <outline xmlUrl="mailto:x"></outline></outline><OUTLINE TITLE='B' XMLURL='{B}'/></body>"""
    sources, (problem,) = read(tmp_path, content, "feeds.opml")
    assert sources == [Source(A, 'The "A" & co', "Local & more"), Source(B, "B")]
    assert "feeds.opml: line 4: 'mailto:x' is not an HTTP URL" in problem


def test_bad_row_is_reported_by_its_line_and_the_rest_go_on(tmp_path):
    sources, problems = read(tmp_path, f'url,timezone\n{A},Mars\n\nsoon,\n"{A},\n{B},\n')
    assert sources == [Source(B)]
    assert [problem.split(": ")[1] for problem in problems] == ["line 2", "line 4", "line 5"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,country\nA,Spain\n", r'no column holds URLs \(found: name, country\); name it "url"'),
        ("", "lists no feed"),
        (b"PK\x03\x04", "save the sheet as CSV"),
        (rss(A), "not a list of feeds"),
    ],
)
def test_file_that_lists_nothing_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize("argument", ["missing.csv", "lists/missing", "ftp://a.example/feed", "x" * 5000])
def test_missing_file_is_not_taken_for_a_host(argument):
    with pytest.raises(UsageError, match="neither an HTTP URL nor a file"):
        read_sources([argument])


def test_feeds_are_added_listed_exported_and_removed(cli, engine, store_url, serve, tmp_path):
    site = serve({"/feed": rss("/busy"), "/busy": Reply(status=503, headers={"Retry-After": 60})})
    (tmp_path / "feeds.csv").write_text(f"url,name\n{site.url}/feed,Courier\nnonsense,X\n")
    added = cli("feeds", "add", "feeds.csv", "--group", "Local", "--db", store_url)
    assert (added.returncode, added.stdout) == (1, "Added: 1. Already there: 0.\n")
    assert "feeds.csv: line 3" in added.stderr
    assert crawl(engine).waiting == 1

    assert cli("feeds", "list", "--db", store_url).stdout.splitlines()[1].split()[:2] == ["Courier", "ok"]
    exported = cli("feeds", "list", "--format", "opml", "--db", store_url).stdout
    assert read(tmp_path, exported) == ([Source(f"{site.url}/feed", "Courier", "Local")], [])
    assert cli("feeds", "remove", "Courier", "Nobody", "--db", store_url).returncode == 2
    assert cli("feeds", "remove", "Courier", "--db", store_url).stdout == "Removed: 1.\n"
    assert crawl(engine).urls == 0


def test_check_prints_the_links_of_a_file_or_a_url(cli, serve, tmp_path):
    site = serve({"/old": redirect("/x/feed"), "/x/feed": rss("a", "a", "b?utm_source=x")})
    (tmp_path / "feed.xml").write_text(site.routes["/x/feed"])
    for arguments in (["feed.xml", "--url", f"{site.url}/x/"], [f"{site.url}/old", "--allow-private"]):
        printed = cli("feeds", "check", *arguments, "--format", "jsonl").stdout.splitlines()
        assert [json.loads(line)["url"] for line in printed] == [f"{site.url}/x/a", f"{site.url}/x/b?utm_source=x"]
    refused = cli("feeds", "check", f"{site.url}/old")
    assert (refused.returncode, refused.stdout) == (1, "") and "--allow-private" in refused.stderr
