"""What a host's own log shows."""

import asyncio
import datetime as dt
import email.utils
import subprocess
import sys
import threading

import pytest

from newsvoices.crawler.crawl import Crawler
from newsvoices.store.tables.crawl import hosts
from tests.support.servers import wait_until
from tests.support.sites import Reply, crawl, in_turn, outcomes, redirect, rss, settings, sitemap, stored

CRAWLER = """
import asyncio, sys
from newsvoices.crawler import frontier
frontier.VISIT_SECONDS = 0.3
from newsvoices.crawler.crawl import Crawler
from newsvoices.settings import Settings
from newsvoices.store.database import open_store
settings = Settings(allow_private=True, host_delay=0.1, contact=sys.argv[2], connections=1)
crawler = Crawler(open_store(sys.argv[1]), settings)
asyncio.run(crawler.run(once=False, stop=asyncio.Event(), sole=sys.argv[2] == "sole"))
"""


@pytest.fixture
def start_crawler(store_url):
    """Starts a crawler in a process of its own. Its turns are short, so that hosts often change hands."""
    started = []

    def start(name):
        started.append(subprocess.Popen([sys.executable, "-c", CRAWLER, store_url, name]))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def news(count):
    return [f"/news/{number}" for number in range(count)]


def test_delay_holds_across_feeds_redirects_and_runs(engine, serve):
    site = serve({"/a": rss("/old", "/news/a"), "/b": redirect("/a"), "/old": redirect("/news/b")})
    proxy = serve({"/feed": rss("/news/c", "/news/d"), "*": lambda request: redirect(site.url + request.path)})
    assert crawl(engine, f"{site.url}/a", f"{site.url}/b", f"{proxy.url}/feed", host_delay=0.1).fetched == 4
    crawl(engine, host_delay=0.1)
    assert site.paths.count("/robots.txt") == 2  # The second is the proxy's, which redirects here.
    assert min(site.shortest_pause(), proxy.shortest_pause()) >= 0.1


def test_crawl_delay_for_this_crawler_is_honoured(engine, serve):
    robots = "User-agent: *\nDisallow: /\n\nUser-agent: newsvoices\nCrawl-delay: 0.3"
    site = serve({"/robots.txt": "\ufeff" + robots, "/feed": rss(*news(2))})
    assert crawl(engine, f"{site.url}/feed").fetched == 2
    assert site.shortest_pause() >= 0.3


@pytest.mark.parametrize(
    ("reply", "then"),
    [
        (Reply(status=403), ["/feed"]),
        (Reply(status=503), ["/robots.txt"]),
        (Reply(b"\x1f\x8b junk", headers={"Content-Encoding": "gzip"}), []),
        (in_turn(Reply(status=503), ""), ["/robots.txt", "/feed"]),
    ],
)
def test_missing_robots_file_allows_and_a_failing_one_forbids(sqlite, serve, reply, then):
    site = serve({"/robots.txt": reply, "/feed": rss()})
    crawl(sqlite, f"{site.url}/feed")
    assert site.paths == ["/robots.txt", *then]


@pytest.mark.parametrize(
    "robots",
    [
        "User-agent: news\nAllow: /\n\nUser-agent: *\nDisallow: /private",
        "User-agent: other\rUser-Agent: NewsVoices/1.0\rDisallow: /private",
        "User-agent: *\nDisallow: /private\n#".ljust(500 * 1024 - len("\nDisallow: /"), "#") + "\nDisallow: /cut",
    ],
    ids=["another name", "a version", "a rule cut by the limit"],
)
def test_only_the_rules_meant_for_this_crawler_apply(sqlite, serve, robots):
    site = serve({"/robots.txt": robots})
    site.routes["/feed"] = rss("/news/a", f"{site.url}/news/../private")
    crawl(sqlite, f"{site.url}/feed")
    assert site.paths == ["/robots.txt", "/feed", "/news/a"]


def test_request_whose_connection_breaks_is_not_repeated_before_the_delay(sqlite, serve):
    def hang_up(_):
        site.routes["/a"] = "<p>"
        raise ConnectionResetError

    site = serve({"/feed": rss("/a"), "/a": hang_up})
    assert crawl(sqlite, f"{site.url}/feed", host_delay=0.1).fetched == 1
    assert site.shortest_pause() >= 0.1


def test_source_is_named_when_a_pause_keeps_its_sitemaps_unread(sqlite, serve):
    busy = serve({"/feed": Reply(status=503, headers={"Retry-After": 3600})})
    site = serve({"/index": sitemap(f"{busy.url}/pages", root="sitemapindex")})
    crawl(sqlite, f"{busy.url}/feed")
    assert "asked" in crawl(sqlite, f"{site.url}/index").feed_errors[f"{site.url}/index"]


def test_short_retry_after_pauses_the_whole_host(engine, serve):
    site = serve({"/feed": rss("/a", "/news/b"), "/a": in_turn(Reply(status=429, headers={"Retry-After": 1}), "<p>")})
    assert crawl(engine, f"{site.url}/feed").fetched == 2
    refused = site.paths.index("/a")
    assert site.log[refused + 1].time - site.log[refused].time >= 1


def test_long_retry_after_outlasts_the_run(engine, serve):
    later = email.utils.format_datetime(dt.datetime.now(dt.UTC) + dt.timedelta(hours=1), usegmt=True)
    site = serve({"/feed": rss(*news(3)), "/robots.txt": "", "*": Reply(status=503, headers={"Retry-After": later})})
    assert crawl(engine, f"{site.url}/feed").waiting == 3
    second = crawl(engine, f"{site.url}/feed")
    assert (second.waiting, len(site.log)) == (3, 3)
    assert "asked" in second.feed_errors[f"{site.url}/feed"]


def test_slow_host_delays_no_other(engine, serve):
    others_done = threading.Event()
    slow = serve({"/news/slow": lambda _: "<p>" if others_done.wait(20) else Reply(status=404)})
    fast = serve({"/feed": rss(f"{slow.url}/news/slow", "/1"), "/1": redirect("/2"), "/2": redirect("/last")})
    fast.routes["/last"] = lambda _: others_done.set() or "<p>"
    assert crawl(engine, f"{fast.url}/feed").fetched == 2


def test_two_crawlers_share_the_work_and_never_break_a_delay(engine, serve, start_crawler):
    sites = [serve({"/feed": rss(*news(25))}) for _ in range(3)]
    Crawler(engine, settings()).add_sources([f"{site.url}/feed" for site in sites])
    start_crawler("one"), start_crawler("two")
    wait_until(lambda: len(stored(engine)) == 75, "the pages")
    assert min(site.shortest_pause() for site in sites) >= 0.1
    for site in sites:
        assert sorted(path for path in site.paths if path.startswith("/news/")) == sorted(news(25))
    assert any(len({request.headers["User-Agent"] for request in site.log}) == 2 for site in sites)


def test_killed_run_is_finished_at_once_with_each_page_stored_once(engine, serve, start_crawler):
    site = serve({"/feed": Reply(rss(*news(12)), headers={"ETag": "1"})})
    Crawler(engine, settings()).add_sources([f"{site.url}/feed"])
    for requests in (2, 7):
        process = start_crawler("sole")
        wait_until(lambda: len(site.log) >= requests, "requests")  # noqa: B023
        process.kill()
        process.wait()
    with engine.begin() as connection:
        connection.execute(hosts.update().values(owner="dead", ready_at=dt.datetime.now(dt.UTC) + dt.timedelta(days=1)))
    assert crawl(engine, f"{site.url}/feed", host_delay=0.1).waiting == 0
    assert (len(stored(engine)), outcomes(engine)) == (12, dict.fromkeys(news(12)))
    assert site.shortest_pause() >= 0.1


def test_lease_of_a_dead_replica_is_taken_only_when_it_expires(engine, serve):
    site = serve({"/feed": rss()})
    crawler = Crawler(engine, settings())
    crawler.add_sources([f"{site.url}/feed"])
    expiry = dt.datetime.now(dt.UTC) + dt.timedelta(seconds=1)
    with engine.begin() as connection:
        connection.execute(hosts.update().values(owner="dead", ready_at=expiry))
    assert asyncio.run(crawler.run(once=True, stop=asyncio.Event(), sole=False)).source_read
    assert dt.datetime.now(dt.UTC) > expiry


def test_stop_keeps_what_was_fetched_and_frees_the_host(engine, serve):
    end = threading.Event()
    site = serve({"/feed": rss(*news(3)), "/robots.txt": "", "*": in_turn("<p>", Reply(iter(end.wait, True)))})

    async def scenario():
        crawler, stop = Crawler(engine, settings()), asyncio.Event()
        crawler.add_sources([f"{site.url}/feed"])
        running = asyncio.create_task(crawler.run(once=False, stop=stop, sole=False))
        await asyncio.to_thread(wait_until, lambda: len(site.log) > 3, "the second page")
        stop.set()
        return await running

    summary = asyncio.run(scenario())
    end.set()
    with engine.connect() as connection:
        assert (summary.fetched, summary.waiting, connection.execute(hosts.select()).one().owner) == (1, 2, None)
