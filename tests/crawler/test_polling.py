import datetime as dt

import pytest

from newsvoices.crawler.lists import Source
from newsvoices.crawler.sources import add_feeds
from newsvoices.store.feeds import feed_health
from newsvoices.store.tables.crawl import crawl_gaps, feeds, outlets
from tests.support.sites import Reply, crawl, item, redirect, rss


def ago(days):
    return dt.datetime.now(dt.UTC).replace(microsecond=0) - dt.timedelta(days=days)


def dated(link, moment):
    return item(link, f"<pubDate>{moment.isoformat()}</pubDate>")


def change(engine, **values):
    with engine.begin() as connection:
        connection.execute(feeds.update().values(values))


def rows(engine, table):
    with engine.connect() as connection:
        return connection.execute(table.select()).all()


@pytest.fixture
def site(engine, serve):
    """A site whose feed has been read once."""
    site = serve({"/feed": Reply(rss("/news/a"), headers={"ETag": "1"})})
    crawl(engine, f"{site.url}/feed")
    return site


def test_interval_grows_while_a_feed_rests_and_shrinks_when_it_is_busy(engine, site):
    change(engine, interval=1000)
    crawl(engine)
    assert rows(engine, feeds)[0].interval == 1500
    site.routes["/feed"] = rss(*(f"/news/{number}" for number in range(8)))
    crawl(engine)
    (feed,) = rows(engine, feeds)
    assert feed.interval == 375
    assert 0.89 < (feed.due_at - feed.last_success).total_seconds() / 375 < 1.11


def test_failing_feed_backs_off_and_recovers(engine, site):
    site.routes["/feed"] = "<html>Down for maintenance"
    change(engine, attempts=4)
    crawl(engine)
    (feed,) = feed_health(engine)
    assert (feed.status, feed.error) == ("failing", "not a feed or a sitemap")
    assert 700 < (feed.next_poll - ago(0)).total_seconds() < 1210
    site.routes["/feed"] = rss()
    crawl(engine)
    assert feed_health(engine)[0].status == "ok"


def test_feed_whose_etag_never_changes_is_read_whole_now_and_then(engine, site):
    site.routes["/feed"] = lambda request: Reply(status=304) if request.headers["If-None-Match"] else rss("/news/b")
    assert crawl(engine).fetched == 0
    change(engine, read_at=ago(1))
    assert crawl(engine).fetched == 1


@pytest.mark.parametrize(
    ("first", "second", "target", "kept"),
    [
        (301, 308, "/new", "/new"),
        (301, 302, "/new", "/between"),
        (302, 301, "/new", "/feed"),
        (301, 301, "/no", "/feed"),
    ],
)
def test_permanent_redirect_is_remembered_once_it_has_led_to_a_feed(engine, site, first, second, target, kept):
    site.routes |= {"/feed": redirect("/between", first), "/between": redirect(target, second), "/new": rss()}
    crawl(engine)
    assert add_feeds(engine, [Source(f"{site.url}/feed"), Source(site.url + kept)]).popitem()[1] is False
    assert [feed.url for feed in feed_health(engine)] == [site.url + kept]


@pytest.mark.parametrize(("days", "status"), [((0, 1), "ok"), ((9, 10), "quiet"), ((9, 39, 69), "ok")])
def test_feed_is_quiet_when_its_silence_is_long_for_its_own_pace(engine, serve, days, status):
    site = serve({"/feed": rss(*(dated(f"/news/{day}", ago(day)) for day in days))})
    crawl(engine, f"{site.url}/feed")
    assert feed_health(engine)[0].status == status


def test_outage_that_pushed_entries_out_of_a_feed_leaves_a_gap(engine, site):
    start, oldest = ago(9), ago(2)
    change(engine, last_success=start)
    site.routes["/feed"] = rss(dated("/news/c", ago(1)), dated("/news/b", oldest))
    crawl(engine)
    assert [(gap.outlet, gap.start, gap.end) for gap in rows(engine, crawl_gaps)] == [(site.name, start, oldest)]


def test_pinned_entry_does_not_hide_a_gap(engine, site):
    change(engine, last_success=ago(9))
    site.routes["/feed"] = rss(dated("/news/a", ago(99)), *(dated(f"/news/{n}", ago(1)) for n in range(10)))
    crawl(engine)
    assert [round((gap.end - gap.start) / dt.timedelta(days=1)) for gap in rows(engine, crawl_gaps)] == [8]


def test_failing_feed_is_in_a_gap_until_it_shows_that_nothing_was_missed(engine, site):
    change(engine, last_success=ago(9))
    site.routes["/feed"] = Reply(status=404)
    crawl(engine)
    assert [(gap.end - gap.start).days for gap in rows(engine, crawl_gaps)] == [9]
    site.routes["/feed"] = rss("/news/b", "/news/a")
    crawl(engine)
    assert rows(engine, crawl_gaps) == []


def test_edition_that_is_replaced_between_two_timely_polls_is_no_gap(engine, site):
    site.routes["/feed"] = rss("/news/b")
    crawl(engine)
    assert rows(engine, crawl_gaps) == []


def test_group_of_an_unnamed_feed_goes_to_the_outlet_of_its_pages(engine, serve):
    paper = serve()
    add_feeds(engine, [Source(serve({"/feed": rss(f"{paper.url}/news/a")}).url + "/feed", group="Local")])
    crawl(engine)
    assert rows(engine, outlets) == [(paper.name, "Local")]
