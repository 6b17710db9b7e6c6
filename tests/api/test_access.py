import re
import time

import pytest
from fastapi.routing import iter_route_contexts

from newsvoices.api import access
from newsvoices.api.app import create_app
from newsvoices.settings import Settings
from tests.support.articles import NAMES
from tests.support.site import LONE, TOKEN, page, words

OPEN = {
    *("/", "/compare", "/coverage", "/signin", "/signout", "/docs", "/docs/oauth2-redirect", "/openapi.json"),
    *("/healthz", "/readyz", "/metrics", "/api/v1/indicators", "/api/v1/comparison", "/api/v1/choices"),
}
QUERIES = [
    "",
    "by=outlet",
    "by=day,outlet&format=csv",
    "period=day",
    "outlet=Lone+Gazette",
    "outlet=Lone+Gazette&outlet=Harbour+Post",
    "language=es&base_language=en",
    "section=culture&rule=quotes",
    "since=2025-05-01&until=2025-05-31",
    "until=2025-04-30&base_until=2025-05-31",
    "headline=hacked",
    "author=Iker",
]
SECRETS = [*(name for names in NAMES.values() for name in names), "new bridge", "window.hacked", "feed-secret", LONE]
LONE_FIGURE = re.compile(r'(?<![\d.])(57(\.1)?%|0\.571|1 article\b)|"articles":1,')
"""The lone article has four women among seven sources."""
CORRECTION = {"name": "Jon Arana", "verdict": "F"}


def walk(site, client):
    """Every method of every route, under each query."""
    for route in iter_route_contexts(create_app(site.engine, Settings()).routes):
        for method in sorted(route.methods or ()):
            path = route.path.format(article_id=LONE, audit_id=1, item=1, correction_id=1, format="csv")
            if client is site.visitor or method == "GET":
                for query in QUERIES if route.path in OPEN and method == "GET" else QUERIES[:1]:
                    yield route.path, client.request(method, f"{path}?{query}")


def test_no_route_shows_a_name_or_the_figure_of_one_article_without_the_token(site):
    site.editor.post("/api/v1/audits", json={"size": 41}).raise_for_status()
    site.editor.post("/api/v1/corrections", json={"action": "not_person", "name": "Noa Lind"}).raise_for_status()
    answered = set()
    for path, response in walk(site, site.visitor):
        assert [secret for secret in SECRETS if secret in response.text and secret not in response.url.path] == [], path
        assert not LONE_FIGURE.search(re.sub(r'style="[^"]*"|newsvoices_.*', "", response.text)), response.url
        if response.status_code != 401:
            answered.add(path)
    assert answered == OPEN


def test_the_same_walk_with_the_token_finds_them(shared):
    texts = [response.text for _, response in walk(shared, shared.editor)]
    assert all(any(secret in text for text in texts) for secret in ["Ana Ruiz", *SECRETS[-4:]])
    assert sum(bool(LONE_FIGURE.search(text)) for text in texts) > 10


def test_a_wrong_token_is_refused_even_on_an_open_route(shared):
    response = shared.visitor.get("/api/v1/indicators", headers={"Authorization": "Bearer añejo".encode("latin-1")})
    assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_the_link_signs_in_without_putting_the_token_in_the_cookie(shared):
    assert shared.visitor.get("/signin?token=wrong").status_code == 401
    response = shared.visitor.get(f"/signin?token={TOKEN}")
    cookie = response.headers["Set-Cookie"]
    assert (response.status_code, response.headers["Location"]) == (303, "/")
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and TOKEN not in cookie
    assert shared.visitor.get("/articles").status_code == 200
    shared.visitor.post("/signout", headers={"Origin": shared.url})
    assert shared.visitor.get("/articles").status_code == 401


def test_the_form_takes_the_whole_link_for_the_token(shared):
    for token, status in (("wrong", 401), (TOKEN, 303)):
        link = f"{shared.url}/signin?token={token}"
        assert shared.visitor.post("/signin", data={"token": link}).status_code == status


def test_signing_in_leads_back_to_the_page_that_was_asked_for(shared):
    form = page(shared.visitor.get("/articles?section=sport")).forms[0]
    response = shared.visitor.post("/signin", data={**form.fields, "token": TOKEN})
    assert response.headers["Location"] == "/articles?section=sport"


@pytest.mark.parametrize("back", ["//other.example", "https://other.example", "/\\other.example", "/\t/other.example"])
def test_signing_in_never_leads_to_another_site(shared, back):
    assert shared.visitor.get("/signin", params={"token": TOKEN, "back": back}).headers["Location"] == "/"


def test_a_session_expires_and_cannot_be_extended(shared, monkeypatch):
    monkeypatch.setattr(access, "SESSION_SECONDS", -1)
    name, _, session = shared.visitor.get(f"/signin?token={TOKEN}").headers["Set-Cookie"].split(";")[0].partition("=")
    extended = f"{int(time.time()) + 60}.{session.partition('.')[2]}"
    for value in (session, extended):
        assert shared.visitor.get("/articles", headers={"Cookie": f"{name}={value}"}).status_code == 401


def test_a_signed_in_browser_writes_only_from_the_dashboard(site):
    site.visitor.get(f"/signin?token={TOKEN}")
    for headers in [
        {},
        {"Origin": "null"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site", "Origin": site.url},
        {"Sec-Fetch-Site": "cross-site"},
    ]:
        assert site.visitor.post("/corrections", data=CORRECTION, headers=headers).status_code == 403
        assert site.visitor.delete(f"/api/v1/articles/{LONE}", headers=headers).status_code == 403
    assert site.editor.get("/api/v1/corrections").json()["total"] == 0
    for headers in [{"Origin": site.url}, {"Sec-Fetch-Site": "same-origin"}]:
        assert site.visitor.post("/corrections", data=CORRECTION, headers=headers).status_code == 303


@pytest.mark.parametrize(
    ("host", "status"), [("rebound.example", 400), ("Voices.Example", 200), ("localhost:1", 200), ("[::1]:1", 200)]
)
def test_only_known_host_names_reach_the_figures(shared, host, status):
    assert shared.visitor.get("/api/v1/indicators", headers={"Host": host}).status_code == status
    assert shared.visitor.get("/healthz", headers={"Host": host}).status_code == 200


def test_a_visitor_is_told_what_is_hidden_and_why(shared):
    assert "Sign in to see" in words(shared.visitor.get("/?outlet=Lone+Gazette"))
    assert "Sign in to see each feed" in words(shared.visitor.get("/coverage"))


def test_pages_may_not_be_framed_cached_or_run_inline_scripts(shared):
    headers = shared.editor.get("/articles").headers
    assert headers["Cache-Control"] == "no-store"
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert "script-src" not in headers["Content-Security-Policy"]
