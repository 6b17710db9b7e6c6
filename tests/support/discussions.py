"""Invented pages with posts, in the layouts that sites use."""

NAMES = ["marsh_wren61", "Odile Ferrant", "quillback", "Iker Zabaleta", "TinyOtter", "Pell"]
TEXTS = [
    "The ferry has been late every morning since they changed the timetable.",
    "I wrote to the harbour office about it twice and never had an answer.",
    "Take the early bus instead, it gets in ten minutes sooner and costs less.",
    "My daughter crosses daily for school, so this matters a good deal to us.",
    "Nobody mentions that the new boat is much quieter than the old one was.",
    "Thanks for covering this.",
]
STORY = """<p>The harbour board will replace the island ferry next spring, after a winter in which one crossing
in five was cancelled because of engine faults.</p><p>“We have patched her for the last time,” said harbour master
Nerys Caddick, who expects the new boat to carry forty more passengers on each crossing.</p>"""
ARTICLE_URL = "https://courier.example/news/ferry"
THREAD_URL = "https://forum.boats.example/t/ferry-times/12"


def article(below="", inside=""):
    return f"""<html lang="en"><head><meta charset="utf-8"><title>New ferry for the island</title></head><body>
    <nav><a href="/">Courier</a></nav><main><article><h1>New ferry for the island</h1>
    <p class="byline">By <a rel="author" href="/staff/4">Effie Stranraer</a></p>
    <time datetime="2025-03-01">1 March 2025</time>{STORY}{inside}</article>{below}</main></body></html>"""


def forum(content):
    return f'<html><head><meta charset="utf-8"></head><body><h1>Ferry times</h1>{content}</body></html>'


def repeat(template, count=4, first=0):
    """The template once for each post, with `name`, `other` (the one before), `text` and `n` filled in."""
    return "".join(
        template.format(
            name=NAMES[n % len(NAMES)], other=NAMES[(n - 1) % len(NAMES)], text=TEXTS[n % len(TEXTS)], n=n + 1
        )
        for n in range(first, first + count)
    )


COMMENT = """<li class="comment"><div class="meta"><b class="author">{name}</b> <a href="#c{n}">{n} March 2025</a></div>
<div class="text"><p>{text}</p></div><a href="#form">Reply</a></li>"""


def commented(template=COMMENT, count=4):
    return article(f'<section id="comments"><h2>Comments</h2><ol>{repeat(template, count)}</ol></section>')
