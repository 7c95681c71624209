"""The HTML page in a real browser, from a file and from a server that takes no range requests; and its charts."""

import functools
import re
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from pytest import approx

from earmark import (
    EarmarkWarning,
    Frames,
    InputError,
    labels_at,
    leaderboards,
    load_corpus,
    run_details,
    submit,
    write_charts,
    write_report,
)
from earmark.views.links import find_audio
from support import cli, plant_run, write

in_browser = pytest.mark.slow


@pytest.fixture
def boards(registry, corpus, cold_cache):
    """The audio lies beside the registry, and the cache knows nothing of it."""
    shutil.copytree(corpus, "toy"), write("toy/corpus.toml", 'tags = "tags.csv"')
    write("toy/tags.csv", "id,genre\ntest12,news\ntest13,<i>film\ntrain10,x\ntrain11,x\n")
    data, rng = load_corpus("toy"), np.random.default_rng(0)
    references = {one.id: one.reference for one in data.splits["test"]}
    scores = {
        id_: Frames(labels_at(own, np.arange(0.25, 48, 0.5)) + rng.normal(0, 0.5, (96, 3)), 0.5, ("sp", "mu", "no"))
        for id_, own in references.items()
    }
    plant_run(data, "close", references, scores, features_s=9.01, cpu="one")
    submit("other", write("h/x.txt", "0\t5\tsp\n"), write("x.txt", "0\t10\tsp\n"))
    return leaderboards()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(params=["file", "http"])
def page(request, boards, browser):
    report, faults, requests = write_report(boards, "my pages/report.html"), [], []
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=Path.cwd()))
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    home = Path.cwd().as_uri() if request.param == "file" else f"http://127.0.0.1:{server.server_port}"
    page = browser.new_page(color_scheme="light")
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"{home}/{report}")
    page.wait_for_selector("main:not([aria-busy])")
    yield page
    page.close(), server.shutdown()
    assert not faults and all(url.startswith((home, "data:", "blob:")) for url in requests)


def systems(page):
    return [text.split()[0] for text in page.locator("#table td.name").all_text_contents()]


def errors_of(page, name):
    return page.get_by_role("toolbar", name=f"Errors of {name}").locator("button")


def wait_until(page, condition):
    page.wait_for_function(f"() => {condition}", timeout=15000)


@in_browser
def test_sorting_and_theme(page, nasty):
    assert systems(page) == ["close", "perfect", "twin", "deaf", nasty, "crashed"]
    page.get_by_role("button", name="xRT").click()
    assert systems(page) == ["deaf", nasty, "perfect", "close", "twin", "crashed"]
    page.keyboard.press("Enter")
    assert systems(page) == ["twin", "close", "perfect", nasty, "deaf", "crashed"]
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.click("#theme")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


@in_browser
def test_the_longest_errors_are_those_of_show_and_play_their_own_stretch(page):
    page.select_option("#system", "deaf")
    texts = page.locator("#longest button").all_text_contents()
    lengths = [float(re.search(r"missed music, for (\S+) s", text)[1]) for text in texts]
    assert lengths == approx([one.end - one.start for one in run_details("deaf").mistakes])
    place, text = next((at, text) for at, text in enumerate(texts) if "test13" in text and "0:00:00" not in text)
    start = float(text.rpartition(":")[2])
    page.locator("#longest button").nth(place).click()
    wait_until(page, "!player.paused && !player.seeking && player.currentTime > 0")
    assert page.evaluate("player.currentTime") == approx(start, abs=1.5) and page.input_value("#recording") == "test13"
    wait_until(page, "player.paused")
    assert page.evaluate("player.currentTime") == approx(start + lengths[place], abs=0.6)


@in_browser
def test_after_back_the_selectors_name_what_is_drawn(page):
    page.select_option("#recording", "test13")
    drawn = errors_of(page, "deaf").first.get_attribute("title")
    page.goto("about:blank"), page.go_back(), page.wait_for_selector("main:not([aria-busy])")
    assert (page.input_value("#recording"), errors_of(page, "deaf").first.get_attribute("title")) == ("test13", drawn)
    page.select_option("#board", index=1)
    page.goto("about:blank"), page.go_back(), page.wait_for_selector("main:not([aria-busy])")
    assert systems(page) == ["other"] and page.input_value("#board").startswith("x (test")


@in_browser
def test_a_played_error_stays_in_view_when_zooming(page):
    error = errors_of(page, "deaf").last
    error.click(), page.click("#zoom-in"), page.click("#zoom-in")
    box, frame = error.bounding_box(), page.locator("#timelines").bounding_box()
    assert page.locator("#tracks").bounding_box()["width"] > 3.9 * frame["width"]
    assert frame["x"] < box["x"] + box["width"] / 2 < frame["x"] + frame["width"]


@in_browser
def test_playing_by_keyboard(page):
    errors_of(page, "deaf").first.focus()
    page.keyboard.press("Enter"), wait_until(page, "!player.paused && !player.seeking")
    caption = page.text_content("#status")
    page.keyboard.press("Tab"), page.keyboard.press("Escape")
    assert page.evaluate("player.paused") and page.text_content("#status") == caption and "deaf missed music" in caption
    errors_of(page, "deaf").first.press("Enter"), wait_until(page, "!player.paused && !player.seeking")
    page.evaluate("player.currentTime = 44")
    wait_until(page, "player.currentTime > 45 && !player.paused")


@in_browser
def test_it_explains_itself_and_shows_where_each_system_loses(page):
    text = page.inner_text("main")
    for words in (
        "rank is set by SER",
        "± is the 95 %",
        "That is the collar",
        "speech, music, noise",
        "Speed: the CPU",
    ):
        assert words in text
    assert not re.search(r"\b(mu|sp)\b", text)
    music, noise = (
        page.locator(f"#bars svg[aria-label^={name}] text").all_text_contents() for name in ("Music", "Noise")
    )
    assert (music[music.index("deaf") + 1], noise[noise.index("deaf") + 1]) == ("100.0", "0.0")
    assert page.locator("#curves svg").count() == 6 and page.locator(".lane.score").count() == 3
    assert page.locator("#groups th").all_text_contents() == ["System", "<i>film (1)", "news (1)"]


@in_browser
def test_it_is_readable_390_px_wide(page):
    page.set_viewport_size({"width": 390, "height": 800})
    wait_until(page, "byId('ruler').children.length < 6")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    ticks = [one.bounding_box() for one in page.locator("#ruler span").all()]
    assert all(a["x"] + a["width"] < b["x"] for a, b in combinations(ticks, 2))
    (
        page.click("#zoom-in"),
        page.evaluate("document.querySelectorAll('.wide, #timelines').forEach(one => one.scrollLeft = 999)"),
    )
    assert (
        page.locator("#table td.name").first.bounding_box()["x"] >= 0 <= page.locator(".who").first.bounding_box()["x"]
    )


def test_close_points_get_numbers_that_do_not_cover_each_other(boards):
    [file] = [file for file in write_charts(boards) if "speed" in file.name]
    badges = [one for one in ElementTree.parse(file).iter() if one.get("r") == "8.0" and one.get("cx") != "8.0"]
    places = [complex(float(one.get("cx")), float(one.get("cy"))) for one in badges]
    assert len(places) == 5 and all(abs(a - b) > 16 for a, b in combinations(places, 2))


@pytest.mark.slow
def test_charts_can_be_pdf_and_never_replace_an_edited_one(boards):
    files = write_charts(boards, format="pdf")
    assert len(files) > 10 and all(file.read_bytes().startswith(b"%PDF") for file in files)
    write(files[0], "mine")
    with pytest.raises(InputError, match="edited since"):
        write_charts(boards, format="pdf")


def test_audio_is_found_beside_the_registry_or_said_to_be_missing(boards):
    run, registry = boards[0].rows[0].run, boards[0].evidence.registry
    assert find_audio(run, registry, None)["test12"] == Path("toy/test/test12.wav").absolute()
    Path("toy").rename("my #audio")
    with pytest.warns(EarmarkWarning, match="audio of 2 of the 2 recordings of toy was not found"):
        assert find_audio(run, registry, None) == {}
    assert cli("report", "--audio", "my #audio").stderr.count("Warning") == 1  # x.txt has no audio.
    assert "<script>alert" not in Path("report.html").read_text("utf-8")


def test_someone_elses_page_is_kept(registry):
    write("report.html", "<p>mine</p>")
    assert "no Earmark report" in cli("report", status=2).stderr
