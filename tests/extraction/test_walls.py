import pytest

from tests.support.pages import PARAGRAPHS, STAMP, TEXT, json_ld, page, paragraphs

LEAD = paragraphs(PARAGRAPHS[:2])
LOCKED = json_ld(isAccessibleForFree=False, datePublished="2025-03-14")
OFFER = "<p>Subscribe now to continue reading.</p><p>Your first month of unlimited access costs one pound.</p>"
STUBS = {
    "unmarked offer": {"body": LEAD + OFFER},
    "offer below the article": {"body": LEAD, "after": f"<div>{OFFER}</div>"},
    "marked offer": {"body": LEAD + '<div class="paywall"><p>Members can read every story that we print.</p></div>'},
    "declared and short": {"body": LEAD, "head": LOCKED},
    "declared length": {"body": LEAD, "head": json_ld(isAccessibleForFree="False", wordCount=1400)},
}


@pytest.mark.parametrize("parts", STUBS.values(), ids=STUBS)
def test_stub_is_paywalled_and_keeps_only_its_lead(read, parts):
    found = read(page(**parts))
    assert (found.paywalled, found.is_article, found.text) == (True, True, "\n".join(PARAGRAPHS[:2]))


def test_spanish_stub_is_paywalled(read):
    lead = "El muro del puerto se elevará medio metro antes de los temporales del invierno, según el ayuntamiento."
    found = read(page(paragraphs([lead, "Suscríbete para seguir leyendo", "¿Ya eres suscriptor? Inicia sesión"])))
    assert (found.paywalled, found.text) == (True, lead)


WHOLE = {
    "declared": {"head": LOCKED},
    "text inside the gate": {"body": f'{LEAD}<div class="paywall">{paragraphs(PARAGRAPHS[2:])}</div>', "head": LOCKED},
    "text after the offer": {"body": f"{LEAD}<p>Subscribe to continue reading.</p>{paragraphs(PARAGRAPHS[2:])}"},
    "appeal": {"after": '<div class="promo"><p>Enjoying our work? Subscribe for one pound a month.</p></div>'},
    "sign-in link": {"top": "<p>Already a subscriber? Sign in</p>"},
}


@pytest.mark.parametrize("parts", WHOLE.values(), ids=WHOLE)
def test_whole_text_is_not_paywalled_whatever_the_page_declares(read, parts):
    found = read(page(**parts))
    assert (found.paywalled, found.text) == (False, TEXT)


CONSENT = (
    "Wir und unsere Partner verwenden Cookies, um diese Seite zu betreiben und ihre Nutzung zu messen.",
    "Mit Ihrer Einwilligung nutzen wir Ihre Daten auch für Werbung, die zu Ihren Interessen passt.",
    "Ihre Zustimmung können Sie jederzeit in den Einstellungen zum Datenschutz widerrufen.",
)
SORRY = (
    "The page that you asked for may have been moved or deleted, or its address may have been mistyped.",
    "Please check the spelling and try again, or go back to the front page to see the latest news and sport.",
    "If you followed a link on this site, we would be grateful if you could tell us where it was.",
)
INDEX = "".join(
    f'<h2><a href="/{n}">Harbour news, the story of day {n}</a></h2><p>{text}</p>' for n, text in enumerate(PARAGRAPHS)
)


def headed(title, texts, head=""):
    return page(paragraphs(texts), title=title, heading=f"<h1>{title}</h1>", head=head)


OBSTACLES = {
    "consent": (headed("Willkommen", CONSENT), "consent_wall"),
    "consent with the article's tags": (page(paragraphs(CONSENT)), "consent_wall"),
    "not found": (headed("Page not found", SORRY), "error_page"),
    "dated 404": (headed("Error 404", SORRY, STAMP), "error_page"),
    "robot check": (headed("Just a moment...", ["Enable JavaScript and cookies to continue"]), "error_page"),
    "empty shell": (page('<div id="app"></div>', heading=""), "not_article"),
    "section front": (page(INDEX, title="News", heading="<h1>News</h1>", head=""), "not_article"),
}


@pytest.mark.parametrize(("markup", "reason"), OBSTACLES.values(), ids=OBSTACLES)
def test_page_in_an_articles_place_is_no_article(read, markup, reason):
    found = read(markup)
    assert (found.is_article, found.paywalled, found.reason) == (False, False, reason)


REPORTS = {
    "Missing hiker not found after third day": PARAGRAPHS,
    "Regulator fines shop over cookies": (
        "The privacy regulator has fined an online shop for placing advertising cookies without consent.",
        "“We use cookies only as the law allows,” the shop's director Anne Holloway said, and she promised to appeal.",
        "The regulator found that personal data had gone to ninety partners before visitors could refuse.",
    ),
    "Ferry firm raises season ticket price": (
        "Commuters who subscribe to the ferry's season ticket will pay ten pounds a month more from April.",
        "“It is for subscribers only, and they can cancel at any time,” said the firm's manager Ruth Penrose.",
    ),
}


@pytest.mark.parametrize(("title", "texts"), REPORTS.items(), ids=REPORTS)
def test_news_in_the_words_of_a_wall_is_an_article(read, title, texts):
    found = read(headed(title, texts, STAMP))
    assert (found.reason, found.text) == (None, "\n".join(texts))
