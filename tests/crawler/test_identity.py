import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsvoices import urls

STORY = "https://paper.example/news/año?id=7&page=2"


@pytest.mark.parametrize(
    "twin",
    [
        "HTTP://WWW.Paper.Example.:80/news/a%C3%B1o/?page=2&id=7#comments",
        f"{STORY}&utm_source=rss&UTM_Medium=feed&fbclid=x&at_campaign=y&ref=rss&from=rss_top&rss",
        "https://m.paper.example/news/año?id=7&page=2",
        "https://amp.paper.example/news/año/amp/?id=7&page=2",
        "https://paper.example/amp/news/año?id=7&page=2&outputType=amp",
        "https://paper.example/news/año.amp?id=7&page=2&amp=1",
        "https://paper.example/news/./x/../año;jsessionid=1F?id=7&page=2",
        "https://paper-example.cdn.ampproject.org/c/s/paper.example/news/año?id=7&page=2",
        f"https://web.archive.org/web/20250304id_/{STORY}",
    ],
)
def test_twins_are_one_article(twin):
    assert urls.article_id(twin) == urls.article_id(STORY)


@pytest.mark.parametrize(
    "pattern",
    [
        "https://paper.example/story?id={}",
        "https://paper.example/?p={}",
        "https://paper.example/story?ref={}",
        "https://paper.example/story?cid={}",
        "https://paper.example/story?pk_id={}",
        "https://paper.example/story?source=report{}",
        "https://paper.example/story?title=%E{}",
        "https://paper.example/%E{}",
        "https://paper.example:808{}/story",
        "https://edition{}.paper.example/story",
    ],
)
def test_what_identifies_an_article_is_kept(pattern):
    assert urls.article_id(pattern.format(1)) != urls.article_id(pattern.format(2))


def test_stored_url_has_no_password_tracking_or_fragment():
    assert urls.clean("https://me:secret@www.paper.example/a?b=%20&utm_term=x#c") == "https://www.paper.example/a?b=%20"


def test_short_domain_is_not_taken_for_a_mobile_twin():
    assert [urls.site(f"https://{name}/") for name in ("m.example", "www.m.paper.example")] == [
        "m.example",
        "paper.example",
    ]


@given(st.lists(st.sampled_from([*"[]:/@.%#?&=\\ é℀。\u00ad9", "::1", "amp", "xn--", "web.archive.org/web/1/http://"])))
def test_any_accepted_url_has_an_identity_a_host_and_a_site(pieces):
    if url := urls.absolute("http://" + "".join(pieces)):
        assert urls.host(url) == urls.host(urls.origin(url))
        assert len(urls.article_id(url)) == 32
        assert urls.site(url) == urls.site(urls.clean(url))
