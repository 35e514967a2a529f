"""The page in a real browser. With SIGNSIGHT_SCREENSHOTS=DIR, the tests save what they see."""

import csv
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import signsight
from signsight.catalog import Label
from signsight.web import samples

DESKTOP, PHONE = {"width": 1360, "height": 900}, {"width": 360, "height": 740}
STREET = {"Speed limit (50km/h)", "Priority road", "Traffic signals"}

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    film = tmp_path_factory.mktemp("camera") / "street.mjpeg"
    samples.street().reduce(2).save(film, "jpeg", quality=92)
    flags = [
        "--disable-gpu",
        "--disable-quic",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={film}",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser, client):
    """Opens the page. A script error, a policy breach or a foreign request fails the test."""
    pages, faults = [], []

    def open_page(client=client, viewport=DESKTOP, **options):
        url = str(client.base_url)
        pages.append(page := browser.new_page(viewport=viewport, **options))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: url in sent.url or faults.append(sent.url))
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def screenshot(page, name, **options):
    if folder := os.environ.get("SIGNSIGHT_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", **options)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose(page, files):
    page.locator("#files").set_input_files(
        [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    )


def downloaded(page, kind):
    with page.expect_download() as download:
        button(page, f"Download {kind}").click()
    return download.value.path().read_text(encoding="utf-8-sig")


def test_a_street_shows_its_boxes_cards_and_heat_map(visit):
    page = visit()
    screenshot(page, "welcome")
    for name, sign in [("Stop", "Stop"), ("Yield", "Yield"), ("Street", "Speed limit (50km/h)")]:
        page.locator("#samples").get_by_role("button", name=name).click()
        expect(page.get_by_role("heading", name=sign, exact=True).first).to_be_visible()
        screenshot(page, name.lower())
    assert set(page.locator(".card h3").all_inner_texts()) >= STREET
    card = page.locator(".card", has_text="StVO 274-50")
    expect(card.locator(".guesses li")).to_have_count(5)

    picture = page.locator("#picture").bounding_box()
    box = page.locator(".box", has_text="50km/h").bounding_box()
    middle = [
        (box[axis] + box[length] / 2 - picture[axis]) * 1360 / picture["width"]
        for axis, length in [("x", "width"), ("y", "height")]
    ]
    assert middle == pytest.approx(samples.STREET_SIGNS["274-50"][:2], abs=12)

    card.get_by_role("button", name="Heat map").click()
    expect(card.get_by_alt_text("Heat map")).to_be_visible()
    page.mouse.move(0, 0)
    page.evaluate("scrollTo(0, 0)")
    screenshot(page, "page", full_page=True)


def test_it_fits_a_phone_and_works_by_keyboard(visit):
    page = visit(viewport=PHONE, color_scheme="dark")
    screenshot(page, "phone-welcome", full_page=True)

    def press(target):
        for _ in range(30):
            page.keyboard.press("Tab")
            if target.evaluate("node => node === document.activeElement"):
                return page.keyboard.press("Enter")
        pytest.fail("the Tab key does not get there")

    with page.expect_file_chooser() as chooser:
        press(button(page, "Choose pictures"))
    name = "a-long-name-" * 12 + ".jpg"
    chooser.value.set_files({"name": name, "mimeType": "", "buffer": samples.jpeg("street")})
    expect(page.locator(".card").first).to_be_visible()
    press(page.locator(".box").last)
    expect(page.locator(".card").last).to_be_focused()
    press(button(page, "Heat map").last)
    expect(page.get_by_alt_text("Heat map").last).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    screenshot(page, "phone", full_page=True)


def test_pictures_can_be_dropped_pasted_and_cleared(visit, stop, encoded):
    page = visit()
    send = """([kind, bytes]) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], `${kind}.ppm`));
        document.body.dispatchEvent(kind === "drop"
            ? new DragEvent(kind, {dataTransfer: data, bubbles: true})
            : new ClipboardEvent(kind, {clipboardData: data, bubbles: true}));
    }"""
    for kind in ("drop", "paste"):
        page.evaluate(send, [kind, list(encoded(stop.reduce(2), "ppm"))])
        expect(page.get_by_alt_text(f"{kind}.ppm")).to_have_js_property("naturalWidth", 48)
        expect(page.locator(".card h3")).to_have_text("Stop")
    button(page, "drop.ppm: 1 sign").click()
    expect(page.locator("#source")).to_have_text("drop.ppm")
    button(page, "Clear").click()
    expect(page.locator("#welcome")).to_be_visible()


def test_unknown_no_sign_and_failures_are_told_apart(visit, serving, doubter, encoded):
    files = {
        "stop.jpg": samples.jpeg("stop"),
        "sky.png": encoded(Image.new("RGB", (300, 200), "skyblue")),
        "notes.txt": b"some text",
        "huge.jpg": bytes(200_001),
    }
    with serving(doubter, upload_bytes=200_000) as client:
        page = visit(client)
        choose(page, files)
        expect(page.locator(".card h3")).to_have_text("Unknown")
        expect(page.locator(".box.unknown")).to_be_visible()
        screenshot(page, "unknown")
        rows = list(csv.DictReader(downloaded(page, "CSV").splitlines()))
    assert [row["result"] for row in rows] == ["unknown", "no sign", "error", "error"]
    button(page, "sky.png: No sign found").click()
    expect(page.locator("#summary")).to_have_text("No sign found")
    screenshot(page, "no-sign")
    for name, cause in [("notes.txt", "Not a picture"), ("huge.jpg", "limit of 0.2 MB")]:
        page.get_by_role("button", name=name).click()
        expect(page.locator("#notice")).to_contain_text(cause)
    screenshot(page, "failure")
    choose(page, {"late.jpg": samples.jpeg("stop")})
    expect(page.locator("#notice")).to_contain_text("The server does not answer")


def test_names_stay_text_in_the_page_and_the_downloads(visit, serving, upload):
    name, source = '=1+1,"<i id=injected>ü', "@<i id=injected>.png"
    recognizer = signsight.Recognizer(threads=1)
    labels = (Label(name),) * len(recognizer.labels)
    recognizer.classifier.info = replace(recognizer.classifier.info, labels=labels)
    with serving(recognizer) as client:
        page = visit(client)
        choose(page, {source: upload["file"][1]})
        expect(page.locator(".card h3")).to_have_text(name)
        detected = client.post("/detect", files={"file": (source, upload["file"][1])}).json()
    expect(page.locator("#source")).to_have_text(source)
    expect(page.locator("#injected")).to_have_count(0)
    [row] = csv.DictReader(downloaded(page, "CSV").splitlines())
    assert (row["source"], row["name"], row["code"]) == (f"'{source}", f"'{name}", "")
    assert json.loads(downloaded(page, "JSON")) == [detected]


def test_the_camera_is_read_live_and_let_go(visit):
    page = visit(permissions=["camera"])
    button(page, "Use camera").click()
    expect(page.locator(".box", has_text="50km/h")).to_be_visible()
    screenshot(page, "camera")
    track = page.locator("#video").evaluate_handle("video => video.srcObject.getTracks()[0]")
    button(page, "Keep this frame").click()
    expect(page.locator("#strip button")).to_have_count(1)
    button(page, "Stop camera").click()
    expect(page.get_by_alt_text("camera-1.jpg")).to_be_visible()
    assert track.evaluate("track => track.readyState") == "ended"


def test_a_blocked_camera_is_explained(visit):
    page = visit(permissions=[])
    button(page, "Use camera").click()
    expect(page.get_by_role("alert")).to_contain_text("The camera is blocked")
