import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from newsvoices.byline.posts import PostAuthors
from newsvoices.extractor.dom import parse
from newsvoices.extractor.posts import find_posts
from newsvoices.extractor.posts.wording import is_time
from newsvoices.schemas.posts import PostRecords
from newsvoices.settings import Settings
from tests.support.discussions import (
    ARTICLE_URL,
    COMMENT,
    NAMES,
    STORY,
    TEXTS,
    THREAD_URL,
    article,
    commented,
    forum,
    repeat,
)

AUTHORS = PostAuthors(Settings())


def posts(page, url=ARTICLE_URL):
    records = find_posts(parse(page.encode()), url).records
    return [(post.author, post.text) for post in AUTHORS.posts(records)]


def first(count):
    return list(zip(NAMES, TEXTS, strict=True))[:count]


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


COMMENT_LAYOUTS = {
    "classes": COMMENT,
    "no classes": "<li><div><b>{name}</b> <i>{n} hours ago</i></div><p>{text}</p></li>",
    "generated classes": '<li class="x1f"><div class="k9"><span class="q2">{name}</span><span class="z7">{n}d</span>'
    '</div><div class="m4">{text}</div><button>Share</button></li>',
    "name and time in one text": '<li><div class="head">Posted by {name} on March {n}, 2025 at 9:15 am</div>'
    "<p>{text}</p></li>",
    "name after the text": '<li><p>{text}</p><div class="foot">— <a href="/u/{n}">{name}</a>, 0{n}.03.2025</div></li>',
    "no times": '<li class="comment"><span class="comment-author">{name}</span><p>{text}</p></li>',
    "Spanish": '<li><span class="nombre">{name}</span><span class="fecha">hace {n} horas</span><p>{text}</p>'
    '<a href="#">Responder</a></li>',
    "Basque": "<li><div>{name} dio:</div><small>2025eko martxoaren {n}a</small><p>{text}</p></li>",
    "Chinese": "<li><div><span>{name}</span><em>{n}小时前</em></div><p>{text}</p><a href='#'>回复</a></li>",
    "sibling rows": '<dt><a href="/u/{n}">{name}</a> said</dt><dd class="body">{text}</dd>'
    '<dd class="foot">March {n}, 2025</dd>',
    "microdata": '<li itemscope itemtype="https://schema.org/Comment"><span itemprop="author">{name}</span>'
    '<meta itemprop="dateCreated" content="2025-03-0{n}"><div itemprop="text">{text}</div></li>',
    "answering by name": '<li><div class="head"><b>{name}</b> <span class="to">in reply to <a href="#c">{other}</a>'
    "</span> <time>{n} March</time></div><p>{text}</p></li>",
    "rank and place": '<li><div class="who"><span class="badge">Subscriber</span><strong>{name}</strong>'
    '<span class="place">Wexmoor</span></div><time>{n} March</time><p>{text}</p></li>',
}


@pytest.mark.parametrize("count", [2, 5])
@pytest.mark.parametrize("layout", COMMENT_LAYOUTS)
def test_comments_are_read_in_any_layout(layout, count):
    assert posts(commented(COMMENT_LAYOUTS[layout], count)) == first(count)


def test_reviews_are_posts_and_their_titles_are_not_authors():
    review = """<div class="review" itemscope itemtype="https://schema.org/Review"><h4>Good value {n}</h4>
    <span itemprop="author">{name}</span> <span>0{n}/03/2025</span><p itemprop="reviewBody">{text}</p></div>"""
    found = posts(article(f"<div>{repeat(review)}</div>"))
    assert [author for author, _ in found] == NAMES[:4]
    assert all(text.endswith(wanted) for (_, text), wanted in zip(found, TEXTS, strict=False))


def test_comments_in_unmarked_markup_are_known_by_their_buttons():
    comment = '<div class="c"><b>{name}</b> <i>{n} days ago</i><p>{text}</p><button>Reply</button></div>'
    assert posts(article(f"<div>{repeat(comment)}</div>")) == first(4)


@pytest.mark.parametrize("parents", [(None, 0, 1, None, 3), (None, 0, 1, 2), (None, 0), (None, 0, 0, 0)])
def test_nested_replies_are_posts_of_their_own(parents):
    def render(parent):
        children = [n for n, its_parent in enumerate(parents) if its_parent == parent]
        items = "".join(repeat(COMMENT, 1, n).replace("</li>", render(n) + "</li>") for n in children)
        return f'<ol class="children">{items}</ol>' if items else ""

    assert posts(article(f'<div id="comments">{render(None)}</div>')) == first(len(parents))


def test_forum_post_spread_over_table_rows_is_one_record():
    rows = """<tr><td colspan="2">0{n}-03-2025, 10:1{n}</td></tr>
    <tr><td><a href="member.php?u={n}">{name}</a><br>Senior Member<br>Posts: 1{n}</td><td>{text}</td></tr>
    <tr><td colspan="2"><a href="reply.php?p={n}">Quote</a></td></tr>"""
    assert posts(forum(f"<table>{repeat(rows)}</table>"), THREAD_URL) == first(4)


ANSWER = """<div class="answer"><div class="side"><a href="/users/{n}">{name}</a><span>Joined May 2019</span></div>
<div class="main"><time>{n} March 2025</time><div class="words">{text}</div></div></div>"""
QUESTION = """<section class="question"><header>Asked by <a href="/users/{n}">{name}</a> <span>1 March 2025</span>
</header><div class="lead"><p>{text}</p></div></section>"""


@pytest.mark.parametrize("answers", [1, 3])
def test_opening_post_with_its_own_layout_comes_first(answers):
    page = forum(f"{repeat(QUESTION, 1)}<div>{repeat(ANSWER, answers, first=1)}</div>")
    assert posts(page, THREAD_URL) == first(1 + answers)


def test_thread_of_one_post_is_read():
    assert posts(forum(repeat(ANSWER, 1)), THREAD_URL) == first(1)


def test_lone_comment_is_read():
    assert posts(commented(count=1)) == first(1)


@pytest.mark.parametrize(
    "borrowed",
    [
        '<blockquote><cite><a href="/users/9">{other}</a> wrote on 1 March 2025:</cite>An earlier remark.</blockquote>',
        '<div class="bbcode_quote"><strong class="author">{other}</strong><p>An earlier remark.</p></div>',
        '<a class="username" href="/users/9">@{other}</a> ',
        '@<a class="username" href="/users/9">{other}</a> ',
    ],
)
def test_quoted_or_mentioned_member_is_not_the_author(borrowed):
    found = posts(forum(repeat(ANSWER.replace("{text}", borrowed + "{text}"))), THREAD_URL)
    assert [author for author, _ in found] == NAMES[:4]
    assert all(text.endswith(wanted) for (_, text), wanted in zip(found, TEXTS, strict=False))


def test_links_in_the_header_of_a_post_are_not_headlines():
    header = '<a href="/p/{n}">Post #{n} of 4</a><a href="/map/{n}">North shore of island {n}</a><a>Quote</a><time>'
    assert posts(forum(repeat(ANSWER.replace("<time>", header))), THREAD_URL) == first(4)


def test_guest_without_a_link_keeps_their_name():
    page = forum(repeat(ANSWER)).replace('<a href="/users/3">quillback</a>', '<b class="guest">quillback</b>')
    assert posts(page, THREAD_URL) == first(4)


def test_name_that_starts_like_a_byline_is_kept_whole():
    assert posts(commented().replace("quillback", "Von Tarn"))[2][0] == "Von Tarn"


def test_signature_is_not_part_of_a_post():
    signed = ANSWER.replace("{text}", '{text}<div class="signature">Sailing since I could walk, boat {n}</div>')
    assert posts(forum(repeat(signed)), THREAD_URL) == first(4)


def test_comments_given_only_as_json_ld_are_read():
    comments = [{"@type": "Comment", "author": {"name": name}, "text": f"<p>{text}</p>"} for name, text in first(2)]
    assert posts(article(json_ld({"@type": "NewsArticle", "comment": comments}))) == first(2)


UPDATE = '<div class="entry"><time>1{n}:05</time><a href="/profile/{n}">{name}</a><p>{text}</p></div>'
TEASER = """<div class="comment-teaser"><h3><a href="/opinion/{n}">Why the ferry matters, part {n}</a></h3>
<span class="author">{name}</span><time>{n} March 2025</time><p>{text}</p></div>"""
NOT_POSTS = {
    "plain article": article(),
    "signed live blog": article(inside=f"<div>{repeat(UPDATE)}</div>"),
    "live blog that calls its updates comments": article(
        inside=f'<div class="live-feed">{repeat(UPDATE.replace("entry", "live-comment"))}</div>'
    ),
    "live blog with buttons": article(inside=repeat(UPDATE.replace("</p>", "</p><a>Report</a>"))).replace(
        "<article>", '<article itemtype="https://schema.org/LiveBlogPosting">'
    ),
    "match report": article(inside=repeat('<div class="comment"><time>1{n}:05</time><p>{text}</p></div>')),
    "teasers for columns": article(repeat(TEASER)),
    "latest comments": article(
        repeat('<li class="recentcomments"><b class="comment-author">{name}</b> on <a href="/{n}">{text}</a></li>')
    ),
    "embedded messages": article(
        inside=repeat('<blockquote class="twitter-tweet"><p>{text}</p>— {name} <a>March {n}, 2025</a></blockquote>')
    ),
    "product boxes": article(
        inside=repeat('<div class="review-box"><b class="product-name">Boat {n}</b><i>May 2025</i><p>{text}</p></div>')
    ),
    "column marked as comment": f"""<body><h1>Ferries</h1><div class="article comment"><span class="author">Pell</span>
        <time>1 March 2025</time><div class="body">{STORY}</div></div></body>""",
    "empty form": article(
        '<div class="comment-box"><b class="comment-author">Guest</b><p>Please keep to our rules of conduct.</p>'
        "<textarea></textarea></div>"
    ),
    "critic's review in JSON-LD": article(
        json_ld({"@type": "Product", "review": {"author": {"name": "Effie Stranraer"}, "reviewBody": TEXTS[0]}})
    ),
    "broken JSON-LD": article('<script type="application/ld+json">{"comment": [</script>'),
}


@pytest.mark.parametrize("kind", NOT_POSTS)
def test_what_journalists_wrote_is_never_a_post(kind):
    found = find_posts(parse(NOT_POSTS[kind].encode()), ARTICLE_URL)
    assert (found.records, found.nodes) == (None, ())


def test_list_of_threads_has_no_posts():
    row = """<tr><td><a href="/t/{n}">{text}</a></td><td><a href="/users/{n}">{name}</a></td>
    <td>Read by {n} people this week</td><td>{n} March 2025</td></tr>"""
    assert posts(forum(f"<table>{repeat(row)}</table>"), THREAD_URL) == []


def test_comments_below_a_live_blog_are_the_only_posts():
    page = commented(count=2).replace("</article>", f'<div class="liveblog">{repeat(UPDATE, 6)}</div></article>')
    assert posts(page) == first(2)


def test_article_that_is_built_like_its_comments_is_not_one_of_them():
    entry = '<div class="entry"><div><b class="author">{name}</b> <time>{n} May</time></div><p>{text}</p>Reply</div>'
    page = f'<h1>Ferries</h1><div>{repeat(entry, 1, first=4)}</div><div id="comments">{repeat(entry, 3)}</div>'
    assert [author for author, _ in posts(page)] == NAMES[:3]


def test_nodes_hold_the_comments_and_none_of_the_article():
    tree = parse(commented().encode())
    before = etree.tostring(tree)
    nodes = find_posts(tree, ARTICLE_URL).nodes
    assert etree.tostring(tree) == before
    for node in nodes:
        node.clear(keep_tail=True)
    rest = tree.text_content()
    assert "Nerys Caddick" in rest and "Effie Stranraer" in rest
    assert not any(words in rest for words in NAMES + TEXTS)


def test_five_thousand_posts_are_all_read():
    assert [author for author, _ in posts(commented(count=5000))] == (NAMES * 834)[:5000]


def test_posts_with_the_same_words_are_told_apart_by_their_authors():
    assert posts(commented(COMMENT.replace("{text}", TEXTS[0]))) == [(name, TEXTS[0]) for name in NAMES[:4]]


def test_replies_nested_hundreds_deep_are_all_read():
    chain = repeat(COMMENT.replace("</li>", "<ol>"), 600) + "</ol></li>" * 600
    assert len(posts(article(f'<ol id="comments">{chain}</ol>'))) == 600


@pytest.mark.parametrize(
    "text",
    [
        "3 May 2025",
        "an hour ago",
        "Yesterday",
        "hace 2 días",
        "duela 3 ordu",
        "vor 5 Minuten",
        "il y a 2 jours",
        "3天前",
    ],
)
def test_posting_times_are_known_in_many_languages(text):
    assert is_time(text)


@pytest.mark.parametrize("text", ["May", "Posts: 1,138", "marsh_wren61", "5 min read", "#12"])
def test_other_short_texts_are_not_times(text):
    assert not is_time(text)


PIECES = st.sampled_from(
    [
        *(repeat(layout, 2) for layout in (*COMMENT_LAYOUTS.values(), ANSWER, QUESTION, TEASER)),
        *("<div class='comment'>", "</div>", "<table><tr><td>", "<li>", "<blockquote>", "<time></time>", "<h1>"),
        *("<a href='http://[/%'>Reply", "</a>", "<b class='author'>:</b>", "1 May 2025", "@", "<br>", TEXTS[0]),
        json_ld({"comment": [{"author": [], "text": 3}, {"author": "\ud800", "text": "x"}, None]}),
    ]
)


@given(st.lists(PIECES, max_size=12), st.sampled_from([ARTICLE_URL, THREAD_URL, None]))
def test_any_markup_gives_records_that_cross_the_wire(pieces, url):
    found = find_posts(parse(forum("".join(pieces)).encode()), url)
    records = found.records or PostRecords()
    assert PostRecords.model_validate_json(records.model_dump_json()) == records
    assert len(AUTHORS.posts(records)) == len(records.texts)
    assert all(position < len(records.texts) for field in records.fields for position in field.values)
