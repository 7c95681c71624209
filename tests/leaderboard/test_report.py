"""The HTML page, in a real browser."""

import shutil
from pathlib import Path

import pytest

from earmark import leaderboards, write_report
from support import cli, write


@pytest.fixture
def page(registry):
    from playwright.sync_api import sync_playwright

    report, faults, requests = write_report(leaderboards(), "my pages/report.html"), [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(color_scheme="light")
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.absolute().as_uri())
        yield page
        browser.close()
    assert not faults
    assert all(url.startswith(("file:", "data:")) for url in requests)


def systems(page):
    return [text.split()[0] for text in page.locator("tbody td:nth-child(2)").all_text_contents()]


@pytest.mark.slow
def test_sorting_by_mouse_and_by_keyboard(page, nasty):
    assert systems(page) == ["perfect", "twin", "deaf", nasty, "crashed"]
    page.get_by_role("button", name="xRT").click()
    assert systems(page) == ["deaf", nasty, "perfect", "twin", "crashed"]
    page.keyboard.press("Enter")
    assert systems(page) == ["twin", "perfect", nasty, "deaf", "crashed"]
    assert (page.locator("circle").count(), page.locator("circle.on").count(), page.locator(".bar").count()) == (
        4,
        2,
        16,
    )


@pytest.mark.slow
def test_an_error_plays_its_own_stretch(page):
    start, end = page.evaluate("boards[0].recordings[1].systems[2].errors[1]")[:2]
    page.select_option("#recording", "test13")
    page.get_by_role("toolbar", name="Errors of deaf").locator("button").first.focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    page.wait_for_function(f"() => !player.paused && player.currentTime > {start} + 0.2")
    assert page.evaluate("player.currentTime") < end and page.evaluate("player.src").endswith("test13.wav")
    page.wait_for_function("() => player.paused")
    assert page.evaluate("player.currentTime") == pytest.approx(end, abs=0.6)


@pytest.mark.slow
def test_zoom_and_theme(page):
    width = page.locator("#tracks").bounding_box()["width"]
    page.locator("#timelines").press("+")
    assert page.locator("#tracks").bounding_box()["width"] == pytest.approx(2 * width, abs=2)
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    page.click("#theme")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == light


def test_names_are_no_markup_and_audio_is_found_where_it_is_said_to_be(registry, corpus):
    shutil.copytree(corpus / "test", "my #audio")
    cli("report", "--audio", "my #audio")
    text = Path("report.html").read_text("utf-8")
    assert "<script>alert" not in text and '"audio":"my%20%23audio/test12.wav"' in text


def test_someone_elses_page_is_kept(registry):
    write("report.html", "<p>mine</p>")
    assert "no Earmark report" in cli("report", status=2).stderr
