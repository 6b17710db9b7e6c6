"""The dashboard in Chromium, which is found on PATH or in the variable CHROMIUM."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from newsvoices.store.database import open_store
from tests.support.site import LONE, SCRIPT, TOKEN, fill, served

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "Chromium is not on PATH; install it, or set CHROMIUM"
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def tab(browser, tmp_path):
    """Signed in by the link. A script error, a broken policy or a request to another site fails the test."""
    engine, faults = open_store(tmp_path / "store.db"), []
    fill(engine)
    with served(engine) as site, browser.new_context(base_url=site.url) as context:
        context.set_default_timeout(120_000)
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
        tab.on("request", lambda request: request.url.startswith((site.url, "data:")) or faults.append(request.url))
        tab.goto(f"/signin?token={TOKEN}&back=/draft")
        yield tab
    engine.dispose()
    assert faults == []


def test_an_editor_goes_from_the_chart_to_a_quote_and_a_correction_changes_the_figure(tab):
    tab.goto("/?period=week")
    expect(tab.locator("#share")).to_have_text("33.3%")
    tab.locator("#trend .point").nth(1).click(force=True)  # Plotly takes clicks on a layer above the points.
    expect(tab.locator("h1")).to_contain_text("12.5 points lower")
    tab.get_by_role("row", name="Sport").get_by_role("link", name="10 articles").click()
    tab.locator(".headline").first.click()
    expect(tab.locator("mark.man")).to_have_text(["We will open the new bridge in May"] * 2)

    person = tab.locator(".persons li", has_text="Peter Voss")
    person.get_by_text("Change").click()
    person.get_by_role("combobox", name="Is").select_option("A woman")
    person.get_by_role("button", name="Save").click()

    expect(tab.locator("#saved")).to_be_visible()
    expect(tab.locator("mark.woman")).to_have_count(1)
    tab.get_by_role("link", name="newsvoices").click()
    expect(tab.locator("#share")).to_have_text("34.5%")


def test_a_headline_that_holds_a_script_shows_as_text(tab):
    for path, headline in [("/articles", ".headline >> nth=0"), (f"/articles/{LONE}", "h1")]:
        tab.goto(path)
        expect(tab.locator(headline)).to_have_text(SCRIPT)
        assert tab.evaluate("window.hacked") is None


def test_filters_work_by_keyboard_and_end_up_in_the_address(tab):
    tab.goto("/articles")
    tab.locator("summary", has_text="Language").focus()
    for key in ("Enter", "Tab", "Space", "Tab", "Tab", "Enter"):
        tab.keyboard.press(key)
    expect(tab.locator("h1")).to_have_text("40 articles")
    assert tab.url.endswith("/articles?rule=sources&language=en")


def test_an_editor_audits_an_article_and_checks_a_draft(tab):
    tab.get_by_label("The draft").fill("The bridge opens in May.\n“We are ready for the traffic,” said Helen Marsh.")
    tab.get_by_role("button", name="Check the draft").click()
    expect(tab.locator("mark.woman")).to_contain_text("We are ready")

    tab.goto("/audits?section=sport")
    tab.get_by_role("spinbutton").fill("1")
    tab.get_by_role("button", name="Draw").click()
    tab.get_by_role("link", name="Start labelling").click()
    tab.get_by_placeholder("Someone missed").fill("Missed Woman")
    tab.locator("#sources select").nth(2).select_option("Woman")
    expect(tab.locator("#sources .source")).to_have_count(4)
    tab.get_by_role("button", name="Save").click()
    expect(tab.get_by_role("row", name="Women")).to_contain_text("0%")


def test_no_page_is_wider_than_a_phone(tab):
    tab.set_viewport_size({"width": 360, "height": 700})
    weeks = "/compare?since=2025-03-10&until=2025-03-16"
    for path in ("/", weeks, "/articles", f"/articles/{LONE}", "/people", "/coverage", "/audits", "/corrections"):
        tab.goto(path)
        assert tab.evaluate("document.documentElement.scrollWidth") == 360, path


def test_the_api_reference_draws_without_a_network(tab):
    tab.goto("/docs")
    expect(tab.locator("[data-path='/api/v1/indicators']")).to_be_visible()
