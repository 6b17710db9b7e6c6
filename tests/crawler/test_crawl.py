import asyncio
import datetime as dt
import gzip
import threading

import pytest

from newsvoices.crawler import visit
from newsvoices.crawler.crawl import Crawler
from newsvoices.crawler.lists import Source
from newsvoices.crawler.sources import add_feeds
from newsvoices.store import outbox
from newsvoices.store.feeds import feed_health
from newsvoices.store.tables.crawl import urls
from tests.support.servers import free_port, wait_until
from tests.support.sites import Reply, crawl, in_turn, item, outcomes, redirect, rss, settings, sitemap, stored


def counts(summary):
    return summary.fetched, summary.failed, summary.duplicates, summary.waiting


def test_every_url_is_accounted_for_and_a_bad_one_costs_no_other(engine, serve):
    other = serve()
    links = ["/missing", "/pdf", "/busy", "/loop", "/home", "/wall", "/secret", "/alias", "/news/a", "/zipped"]
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /*cret$",
            "/feed": rss(*links, f"{other.url}/news/b", f"http://127.0.0.1:{free_port()}/news/down"),
            "/pdf": Reply("%PDF", headers={"Content-Type": "application/pdf"}),
            "/busy": Reply(status=503, headers={"Retry-After": 0}),
            "/loop": redirect("/pool"),
            "/pool": redirect("/loop"),
            "/home": redirect("/"),
            "/wall": redirect("/account/login?next=1"),
            "/alias": redirect("/news/a"),
            "/zipped": Reply(gzip.compress(b"<p>"), headers={"Content-Encoding": "gzip"}),
        }
    )
    summary = crawl(engine, f"{site.url}/feed", f"{site.url}/dead")
    assert outcomes(engine) == {
        "/missing": "http_404",
        "/pdf": "not_html",
        "/loop": "redirect_loop",
        "/home": "redirected_away",
        "/wall": "redirected_away",
        "/secret": "robots_disallowed",
        "/news/a": None,
        "/news/b": None,
        "/zipped": None,
    }
    assert (counts(summary), summary.urls, summary.source_read) == ((3, 6, 1, 2), 12, True)
    assert summary.feed_errors == {f"{site.url}/dead": "the server answered HTTP 404"}
    assert b"<p>" in [page.content() for page in stored(engine)]
    assert "/secret" not in site.paths


def test_run_fails_when_none_of_its_own_sources_can_be_read(engine, serve):
    site = serve({"/feed": rss(), "/junk": "junk"})
    assert not crawl(engine).source_read
    assert crawl(engine, f"{site.url}/feed").source_read
    assert not crawl(engine, f"{site.url}/junk", f"http://127.0.0.1:{free_port()}/feed").source_read
    assert crawl(engine).source_read


def test_second_run_asks_conditionally_and_fetches_nothing(engine, serve):
    headers = {"ETag": '"1"', "Last-Modified": "Tue, 04 Mar 2025 09:00:00 GMT"}
    site = serve({"/feed": in_turn(Reply(rss("/news/a"), headers=headers), Reply(status=304))})
    crawl(engine, f"{site.url}/feed")
    summary = crawl(engine, f"{site.url}/feed")
    assert (summary.urls, summary.source_read) == (0, True)
    assert site.paths == ["/robots.txt", "/feed", "/news/a", "/feed"]
    assert [site.log[-1].headers[name] for name in ("If-None-Match", "If-Modified-Since")] == list(headers.values())


def test_story_in_several_feeds_and_forms_is_stored_once(engine, serve):
    site, proxy = serve(), serve()
    amp = f'<html amp lang="en"><link rel="canonical" href="{site.url}/news/a"><p>AMP'
    site.routes |= {"/one": rss("/news/a?utm_source=one", "/light/7"), "/two": rss("/news/a/amp#top"), "/light/7": amp}
    proxy.routes |= {"/feed": rss("/r/1", "/r/2"), "*": redirect(f"{site.url}/news/a?utm_source=proxy", 301)}
    proxy.routes["/robots.txt"] = ""
    summary = crawl(engine, f"{site.url}/one", f"{site.url}/two", f"{proxy.url}/feed")
    assert [page.capture.outlet for page in stored(engine)] == [site.name]
    assert counts(summary) == (1, 0, 3, 0)


@pytest.mark.parametrize("target", ["/news/404", "/news/register/obituary", "/news/age-of-consent"])
def test_article_whose_path_only_resembles_a_wall_is_fetched(sqlite, serve, target):
    site = serve({"/feed": rss("/go"), "/go": redirect(target)})
    assert crawl(sqlite, f"{site.url}/feed").fetched == 1


def test_canonical_link_of_an_ordinary_page_merges_nothing(engine, serve):
    site = serve({"/feed": rss("/a", "/b"), "/robots.txt": "", "*": '<html><link rel="canonical" href="/section">'})
    assert crawl(engine, f"{site.url}/feed").fetched == 2


def test_pages_belong_to_the_outlet_that_they_lead_to(engine, serve):
    courier, courier_feeds, times, stranger = serve(), serve(), serve({"/feed": rss()}), serve()
    dated = item(f"{courier.url}/news/own", "<pubDate>04 Mar 2025 23:30 GMT</pubDate><category>Sport</category>")
    courier_feeds.routes["/feed"] = rss(dated)
    digest = serve(
        {"/feed": rss("/1", "/2"), "/1": redirect(f"{times.url}/news/1"), "/2": redirect(f"{stranger.url}/news/2")}
    )
    sources = [
        Source(f"{courier_feeds.url}/feed", "Courier", language="eu", timezone="Europe/Madrid"),
        Source(f"{times.url}/feed", "Times"),
        Source(f"{digest.url}/feed", "Digest", language="fr"),
    ]
    add_feeds(engine, sources)
    crawl(engine)
    captures = {page.capture.outlet: page.capture for page in stored(engine)}
    assert {name: each.language for name, each in captures.items()} == {
        "Courier": "eu",
        "Times": None,
        stranger.name: None,
    }
    assert (captures["Courier"].feed_date, captures["Courier"].categories) == (dt.date(2025, 3, 5), ("Sport",))


def test_outlets_on_one_host_keep_the_names_of_their_feeds(engine, serve):
    site = serve({"/a": rss("/news/a"), "/b": rss("/news/b")})
    add_feeds(engine, [Source(f"{site.url}/{name}", name) for name in "ab"])
    crawl(engine, f"{site.url}/a")
    assert {page.capture.url[-1]: page.capture.outlet for page in stored(engine)} == {"a": "a", "b": "b"}


@pytest.mark.parametrize("link", ["/news/a", "/alias"])
def test_updated_article_is_a_later_revision_and_a_failed_refetch_is_none(engine, serve, link):
    site = serve({"/alias": redirect("/news/a")})

    def publish(hour, page):
        site.routes |= {"/feed": rss(item(link, f"<updated>2025-03-04T0{hour}:00Z</updated>")), "/news/a": page}
        return counts(crawl(engine, f"{site.url}/feed"))

    assert publish(1, "<p>first") == publish(2, "<p>second") == (1, 0, 0, 0)
    assert publish(3, Reply(status=404)) == (0, 0, 1, 0)
    first, second = stored(engine)
    assert (first.capture.article_id, second.content()) == (second.capture.article_id, b"<p>second")
    assert first.capture.captured_at < second.capture.captured_at


def test_feed_that_restamps_its_entries_causes_few_refetches(engine, serve):
    site = serve({"/feed": lambda _: rss(item("/news/a", f"<title>{len(site.log)}</title>"))})
    for _ in range(6):
        crawl(engine, f"{site.url}/feed")
    assert (site.paths.count("/news/a"), len(stored(engine))) == (3, 1)


def test_brief_failure_is_retried_within_the_run(engine, serve):
    site = serve({"/feed": in_turn(Reply(status=502), rss("/a")), "/a": in_turn(Reply(status=500), "<p>")})
    summary = crawl(engine, f"{site.url}/feed")
    assert (counts(summary), summary.feed_errors) == ((1, 0, 0, 0), {})


def test_host_that_stalls_for_two_timeouts_loses_no_page(sqlite, serve):
    end = threading.Event()

    def stalling(request):
        if len(site.log) in (3, 4):  # The first page, and the robots.txt that is read again after its timeout.
            end.wait()
        return rss("/a", "/b", "/c") if request.path == "/feed" else ""

    site = serve({"*": stalling})
    summary = crawl(sqlite, f"{site.url}/feed", fetch_timeout=0.5)
    end.set()
    assert counts(summary) == (3, 0, 0, 0)


def test_failing_page_is_retried_for_a_bounded_time(engine, serve, monkeypatch):
    monkeypatch.setattr(visit, "_ROBOTS_PAUSE", 0)
    site = serve({"/feed": rss(f"http://127.0.0.1:{free_port()}/a")})
    assert crawl(engine, f"{site.url}/feed").waiting == crawl(engine).waiting == crawl(engine).waiting == 1
    with engine.begin() as connection:
        connection.execute(urls.update().values(queued_at=dt.datetime.now(dt.UTC) - dt.timedelta(hours=49)))
    assert (counts(crawl(engine)), outcomes(engine)) == ((0, 1, 0, 0), {"/a": "connection_failed"})


def test_long_run_does_not_come_back_to_a_page_that_it_put_off(engine, serve):
    def let_time_pass(_):
        wait_until(
            lambda: connection.execute(urls.update().where(urls.c.attempts > 0).values(due_at=past)).rowcount, "a try"
        )
        return "<p>"

    past = dt.datetime.now(dt.UTC)
    site = serve({"/feed": rss(f"http://127.0.0.1:{free_port()}/down", "/slow"), "/slow": let_time_pass})
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        assert counts(crawl(engine, f"{site.url}/feed")) == (1, 0, 0, 1)
        assert sorted(row.attempts for row in connection.execute(urls.select())) == [0, 1]


def test_host_that_hangs_is_not_waited_for_page_after_page(engine, serve):
    end = threading.Event()
    hanging = serve({"/robots.txt": lambda _: (len(hanging.log) > 1 and end.wait()) or "", "*": lambda _: end.wait()})
    site = serve({"/feed": rss(*(f"{hanging.url}/{number}" for number in range(60)))})
    summary = crawl(engine, f"{site.url}/feed", fetch_timeout=0.5)
    end.set()
    assert (summary.waiting, len(hanging.log)) == (60, 4)


def test_home_page_leads_to_its_feeds_and_news_sitemap_but_not_its_archive(engine, serve):
    site = serve(
        {
            "/": '<html><link rel="alternate" type="application/atom+xml" href="/atom">',
            "/robots.txt": "Sitemap: /index.xml",
            "/atom": '<feed><entry><link href="/news/a"/></entry></feed>',
            "/index.xml": sitemap("/2001.xml", "/sitemap-news.xml.gz", root="sitemapindex"),
            "/sitemap-news.xml.gz": gzip.compress(sitemap("/news/b").encode()),
        }
    )
    assert crawl(engine, site.url).source_read
    assert set(outcomes(engine)) == {"/news/a", "/news/b"}
    assert "/2001.xml" not in site.paths


def test_usual_places_are_tried_and_wrong_guesses_are_forgotten(engine, serve):
    site, bare = (
        serve({"/rss.xml": rss("/news/a"), "/news/a": "<p>", "*": "<html>"}),
        serve({"/": "<html>", "/sitemap.xml": sitemap("/news/archived")}),
    )
    summary = crawl(engine, site.url, bare.url)
    assert (summary.fetched, list(summary.feed_errors)) == (1, [bare.url])
    assert {feed.url: feed.status for feed in feed_health(engine)} == {
        site.url: "ok",
        f"{site.url}/rss.xml": "ok",
        bare.url: "failing",
    }
    assert not crawl(engine, bare.url).source_read


def test_only_the_recent_part_of_a_discovered_general_sitemap_is_fetched(engine, serve):
    entries = (f"<url><loc>/news/{day}</loc><lastmod>{day}</lastmod></url>" for day in ("2001-01-01", "2199-01-01"))
    site = serve({"/": "<html>", "/sitemap.xml": f"<urlset>{''.join(entries)}</urlset>"})
    crawl(engine, site.url)
    assert list(outcomes(engine)) == ["/news/2199-01-01"]


def test_home_page_whose_feed_is_already_followed_counts_as_read(engine, serve):
    site = serve({"/": '<html><link rel="alternate" type="application/rss+xml" href="/feed">', "/feed": rss()})
    crawl(engine, f"{site.url}/feed")
    assert crawl(engine, site.url).source_read


def test_sitemap_cycles_and_endless_nesting_end(engine, serve):
    index = sitemap("/index", "/pages", "/deep", root="sitemapindex")
    site = serve({"/index": index, "/pages": sitemap("/news/a"), "/news/a": "<p>", "/robots.txt": ""})
    site.routes["*"] = lambda request: sitemap("/index", f"{request.path}/deep", root="sitemapindex")
    assert crawl(engine, f"{site.url}/index").fetched == 1
    assert (site.paths.count("/index"), sum("deep" in path for path in site.paths)) == (1, 4)


def test_no_page_is_fetched_while_the_outbox_is_long(engine, serve):
    site = serve({"/feed": rss("/news/a")})
    crawl(engine, f"{site.url}/feed")
    site.routes["/feed"] = rss("/news/b")

    async def scenario():
        crawler = Crawler(engine, settings(), backlog=1)
        running = asyncio.create_task(crawler.run(once=True, stop=asyncio.Event(), sole=True))
        while not crawler.summary.waiting:
            await asyncio.sleep(0.1)
        assert "/news/b" not in site.paths
        with engine.begin() as connection:
            outbox.mark_done(connection, [page.capture for page in stored(engine)])
        return await running

    assert asyncio.run(scenario()).fetched == 1
