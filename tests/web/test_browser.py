"""The three views and the written pages, in headless Chromium."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from groundway.api.brief import brief

from helpers.models import ScriptedModel
from helpers.web import IMAGE, SCRIPT, chromium, serving, track_csv

ANSWER = f"😀 There are 4 cafés. There are 9 supermarkets. Try {IMAGE}"
expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def address(town_map):
    with serving(town_map, models={"scripted": ScriptedModel(ANSWER)}) as client:
        yield str(client.base_url)


@pytest.fixture
def blank_page(browser, address):
    """Fails a test in which a script breaks, a name runs as markup, or anything is fetched from elsewhere."""
    # The pages' own policy would hide a name that was taken for markup.
    page = browser.new_page(viewport={"width": 1280, "height": 800}, bypass_csp=True)
    page.set_default_timeout(90_000)
    faults, urls = [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: urls.append(request.url))
    yield page
    assert not faults and page.evaluate("window.ran") is None
    assert page.locator("script").count() == 1 and page.locator("img[src=x]").count() == 0
    assert all(url.startswith((address, "blob:", "file:", "http://127.0.0.1:")) for url in urls)
    page.close()


@pytest.fixture
def page(blank_page, address):
    blank_page.goto(address)
    expect(blank_page.locator("#place")).to_be_visible()
    return blank_page


def saved(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return Path(download.value.path()).read_text(encoding="utf-8")


def click_at(page, east, north):
    """Clicks by metres in the town, whose 600 m fill the outline of the map."""
    outline = page.locator("path.outside").get_attribute("d").split("M")[2]
    xs, ys = (sorted(map(float, re.findall(r"-?\d+", outline)[axis::2])) for axis in (0, 1))
    page.mouse.click(xs[0] + (xs[-1] - xs[0]) * east / 600, ys[-1] - (ys[-1] - ys[0]) * north / 600)


def test_the_streets_are_drawn_from_the_map_with_names_as_text(blank_page, address):
    with blank_page.expect_response(re.compile("basemap.svg")) as drawn:
        blank_page.goto(address)
    assert "&lt;script&gt;" in blank_page.request.get(drawn.value.url).text()
    expect(blank_page.locator("img.streets")).not_to_have_js_property("naturalWidth", 0)
    expect(blank_page.get_by_text("© OpenStreetMap contributors")).to_be_visible()


def test_place_click_and_chat(page):
    click_at(page, 300, 300)
    expect(page.get_by_role("button", name="Cafe 4")).to_be_visible()
    expect(page.locator(".legend")).to_contain_text("Straight-line circle")
    page.locator(".leaflet-pane .role-poi.leaflet-interactive").evaluate_all(
        "dots => dots.forEach(dot => dot.dispatchEvent(new MouseEvent('mouseover', {bubbles: true})))"
    )
    expect(page.locator(".leaflet-tooltip", has_text=IMAGE)).to_have_count(1)

    page.get_by_label("Your question").fill("Since there are no cafés here, where do I go?")
    page.keyboard.press("Enter")
    expect(page.locator("#turns .error").first).to_contain_text("False premise")
    expect(page.locator("mark.supported")).to_have_text(re.compile(r"^(😀 )?There are 4 cafés\.?$"))
    expect(page.locator("mark.contradicted")).to_have_text(re.compile(r"^There are 9 supermarkets\.?$"))
    expect(page.locator(".claims .contradicted code")).to_have_text("poi_by_category.supermarket")
    expect(page.locator(".answer")).to_have_text(ANSWER)


def test_place_by_keyboard_alone(page):
    page.get_by_placeholder("A name, or").fill("Nowhere")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("no place named “Nowhere”")
    page.get_by_placeholder("A name, or").fill(SCRIPT[:7])
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text(f"Did you mean “{SCRIPT}”?")
    page.get_by_placeholder("A name, or").fill(SCRIPT)
    page.keyboard.press("Enter")
    expect(page.locator("h2.title")).to_have_text(SCRIPT)
    area = page.locator(".figures dd").first
    before = area.inner_text()
    page.locator("#distance").press("Home")
    expect(area).not_to_have_text(before)
    page.locator("#place-tab").press("ArrowLeft")
    page.locator("#map").press("Enter")
    expect(page.locator("#route-start")).to_have_value(re.compile(r"^48\.\d+,11\.\d+$"))


def test_track_drop_switch_and_download(page, town_sketch):
    recorded = track_csv(town_sketch)
    dropped = page.evaluate_handle(
        "text => { const data = new DataTransfer(); data.items.add(new File([text], 'walk.csv')); return data }",
        recorded,
    )
    page.dispatch_event("#map", "drop", {"dataTransfer": dropped})
    expect(page.locator(".gap")).to_contain_text(SCRIPT)
    expect(page.locator(".gap label").first).to_contain_text(re.compile(r"\d+%"))
    best = saved(page, "Same format")

    page.get_by_role("radio").nth(1).check()
    expect(page.locator(".gap")).to_contain_text("by choice")
    assert saved(page, "Same format") != best

    page.get_by_label("Leave it open").check()
    expect(page.locator(".leaflet-pane .role-inferred")).to_have_count(0)
    assert saved(page, "Same format").count("\n") == recorded.count("\n") < best.count("\n")

    page.set_input_files("#track-file", {"name": "notes.txt", "mimeType": "text/plain", "buffer": b"hello"})
    expect(page.get_by_role("alert")).to_contain_text("notes.txt")


def test_route_two_clicks_and_a_wish(page):
    page.get_by_role("tab", name="Route").click()
    click_at(page, 50, 200)
    click_at(page, 550, 200)
    expect(page.locator("#route-result")).to_contain_text(SCRIPT)
    page.locator("#wish").fill("past cafés")
    page.locator("#detour").select_option("2")
    expect(page.locator(".chips")).to_contain_text("Seek cafes")
    expect(page.locator(".leaflet-pane .role-shortest")).to_have_count(1)
    assert "Row 3" in saved(page, "GPX")


def test_every_view_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("button", name="Try the middle").click()
    expect(page.locator("#chat")).to_be_visible()
    for view in ("place", "track", "route"):
        page.locator(f"#{view}-tab").click()
        assert page.locator(f"#{view}").evaluate("view => view.scrollWidth") <= 360
    assert page.locator("#map").bounding_box()["height"] > 300


def test_online_tiles_are_fetched_only_when_ticked(blank_page, town_map, http_server):
    asked = []
    tiles = http_server(lambda request: asked.append(request) or (404, "")) + "/{z}/{x}/{y}.png"
    with serving(town_map, tiles=tiles, tiles_credit=IMAGE) as client:
        blank_page.goto(str(client.base_url))
        expect(blank_page.locator("img.streets")).to_have_count(1)
        assert not asked
        with blank_page.expect_response(re.compile(r"\d\.png")):
            blank_page.get_by_label("Online tiles").check()
        assert tiles.split("/{z}")[0] in client.get("/").headers["content-security-policy"]
    assert asked[0].headers["Referer"]


def test_the_app_and_a_written_page_run_under_their_own_policies(browser, address, town_map, town_sketch, tmp_path):
    made = brief(town_map, **town_sketch.point(300, 300)._asdict(), distance_m=300, population="none")
    made.write(tmp_path / "brief.html")
    page, complaints = browser.new_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(address)
    expect(page.locator("img.streets")).not_to_have_js_property("naturalWidth", 0)

    page.context.set_offline(True)
    page.goto((tmp_path / "brief.html").as_uri())
    expect(page.locator(".scale")).to_have_text("100 m")
    page.get_by_label("Zoom in").click(click_count=2)
    expect(page.locator(".scale")).to_have_text(re.compile("^[25]0 m"))
    assert SCRIPT in page.locator(".street-name").all_text_contents() and not complaints
