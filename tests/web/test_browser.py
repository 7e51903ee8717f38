"""The app's views and the written pages in headless Chromium, at a desktop's and a phone's width."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from groundway.api.brief import brief

from helpers.models import ScriptedModel
from helpers.web import IMAGE, SCRIPT, serving, track_csv

LIE = "There are 9 supermarkets."
WIDTHS = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 700}}
both_widths = pytest.mark.parametrize("blank_page", WIDTHS, indirect=True)
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def address(town_map):
    with serving(town_map, models={"scripted": ScriptedModel(f"There are 4 cafés. {LIE}")}) as client:
        yield str(client.base_url)


@pytest.fixture
def blank_page(browser, address, request):
    """Fails a test in which a script breaks, a name runs as markup, or anything is fetched from elsewhere."""
    width = getattr(request, "param", "desktop")
    # The pages' own policy would hide a name that was taken for markup.
    page = browser.new_page(viewport=WIDTHS[width], has_touch=width == "phone", bypass_csp=True)
    faults, urls = [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: urls.append(request.url))
    yield page
    assert not faults and page.evaluate("window.ran") is None
    assert page.locator("script").count() == 1 and page.locator("img[src=x]").count() == 0
    assert all(url.startswith((address, "blob:", "file:", "http://127.0.0.1:")) for url in urls)
    assert not re.search(r"(?<!\w)--[a-z]|`|\w\.\w+: Input|town\.osm", page.locator("#panel").inner_text())
    assert page.locator("[role=tabpanel]:visible").evaluate("view => view.scrollWidth <= view.clientWidth")
    page.close()


@pytest.fixture
def page(blank_page, address):
    blank_page.goto(address)
    expect(blank_page.locator("#place")).to_be_visible()
    return blank_page


@pytest.fixture
def place(page):
    find(page, "Market")
    expect(page.locator("#place h2.title")).to_have_text("Market")
    return page


def find(page, text):
    page.locator("#place-name").fill(text)
    page.keyboard.press("Enter")


def ask(page, question):
    page.get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")


def saved(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button, exact=True).click()
    return download.value.suggested_filename, Path(download.value.path()).read_text(errors="replace")


def pixel(page, east, north):
    """By metres in the town, whose 600 m fill the outline of the map. The whole map is brought into view first."""
    page.get_by_label("Show the whole map").click()
    outline = page.locator("path.outside").get_attribute("d").split("M")[2]
    xs, ys = (sorted(map(float, re.findall(r"-?\d+", outline)[axis::2])) for axis in (0, 1))
    left, top = page.locator(".leaflet-map-pane").evaluate(
        "e => [e.getBoundingClientRect().x, e.getBoundingClientRect().y]"
    )
    return left + xs[0] + (xs[-1] - xs[0]) * east / 600, top + ys[-1] - (ys[-1] - ys[0]) * north / 600


def held(page, pattern):
    """Requests that match wait in this list until the test lets them go on."""
    waiting = []
    page.route(pattern, lambda route: waiting.append(route))
    return waiting


def until(page, condition):
    for _ in range(600):
        if condition():
            return
        page.wait_for_timeout(50)
    raise AssertionError("It never happened.")


def drop(page, **files):
    dropped = page.evaluate_handle(
        """files => { const data = new DataTransfer();
        for (const [name, text] of files) data.items.add(new File([text], name.replace("_", "."))); return data }""",
        [*map(list, files.items())],
    )
    page.dispatch_event("#map", "drop", {"dataTransfer": dropped})


def test_the_streets_are_drawn_from_the_map_with_names_as_text(blank_page, address):
    with blank_page.expect_response(re.compile("basemap.svg")) as drawn:
        blank_page.goto(address)
    assert "&lt;script&gt;" in blank_page.request.get(drawn.value.url).text()
    expect(blank_page.locator("img.streets")).not_to_have_js_property("naturalWidth", 0)
    expect(blank_page.get_by_text("© OpenStreetMap contributors")).to_be_visible()


@both_widths
def test_a_place_and_its_conversation_outlast_a_slider_a_reload_and_back(place):
    place.locator("#chat-model").select_option("")
    ask(place, "Where is the nearest café?")
    expect(place.locator(".answer")).to_contain_text(re.compile("Kahvila|=1"))
    expect(place.locator(".leaflet-pane .role-walk:not(.halo)")).to_have_count(1)
    place.locator("#distance").fill("600")
    expect(place).to_have_url(re.compile("name=Market&walk=600"))
    ask(place, "And the second nearest?")
    expect(place.locator(".answer").nth(1)).to_contain_text(re.compile("Kahvila|=1"))

    place.reload()
    expect(place.locator("#place h2.title")).to_have_text("Market")
    expect(place.locator("#distance")).to_have_value("600")
    expect(place.locator(".answer")).to_have_count(2)
    assert saved(place, "JSON")[0].endswith("-600-m.json")
    place.go_back()
    expect(place.locator("#distance")).to_have_value("400")
    place.go_back()
    expect(place.get_by_text("What is within a walk?")).to_be_visible()


@both_widths
def test_a_models_lie_never_reaches_the_page_and_its_removal_is_said(place):
    place.evaluate(
        "new MutationObserver(() => window.seen += turns.textContent).observe(turns, {subtree: true, childList: true})"
    )
    ask(place, "Since there are no cafés here, how many cafés are there?")
    expect(place.locator("#turns")).to_contain_text("Removed from the model's answer: 1 sentence")
    expect(place.locator("#turns .error")).to_contain_text("False premise")
    expect(place.locator(".answer")).to_contain_text("4 cafés")
    assert "9 supermarkets" not in place.evaluate("window.seen + sessionStorage.getItem('groundway-conversation')")


def test_a_pasted_text_has_each_claim_marked(place):
    place.get_by_text("Check a listing").click()
    place.get_by_label("The text to check").fill(f"😀 There are 4 cafés. {LIE} {IMAGE}")
    place.get_by_role("button", name="Check each claim").click()
    expect(place.locator("mark.supported")).to_have_text(re.compile(r"^(😀 )?There are 4 cafés\.?$"))
    expect(place.locator("mark.contradicted")).to_have_text(re.compile(r"^There are 9 supermarkets\.?$"))


def test_a_conversation_that_is_over_can_be_begun_anew(place):
    ask(place, "How many cafés are there?")
    expect(place.locator("#turns .actions button").first).to_be_visible()
    over = {"error": {"code": "past_limit", "message": "The conversation has reached its limit."}}
    place.route("**/ask/stream", lambda route: route.fulfill(status=422, json=over), times=1)
    ask(place, "Is there a supermarket?")
    anew = place.get_by_role("button", name="Begin a new conversation")
    expect(anew).to_be_visible()  # or the refused request could be taken for the next one
    with place.expect_request("**/ask/stream") as again:
        anew.click()
    assert again.value.post_data_json["after"] is None
    expect(place.locator(".asked")).to_have_text("Is there a supermarket?")


@both_widths
def test_a_dot_gives_its_name_and_a_double_click_only_zooms(place):
    before, x_y = place.url, pixel(place, 150, 310)
    (place.touchscreen.tap if place.viewport_size["width"] < 500 else place.mouse.click)(*x_y)
    expect(place.locator(".leaflet-popup")).to_contain_text(IMAGE)
    place.locator(".leaflet-popup-close-button").click()
    place.mouse.dblclick(*pixel(place, 300, 500))
    place.wait_for_timeout(600)
    assert place.url == before and not place.locator(".busy").count()


def test_the_latest_request_wins_and_stale_figures_look_stale(place):
    waiting = held(place, "**/api/v1/brief")
    place.locator("#distance").evaluate(
        "slider => { for (let i = 0; i < 30; i++) { slider.stepUp(); slider.dispatchEvent(new Event('input')) } }"
    )
    expect(place.locator("#place-result")).to_have_class("stale")
    until(place, lambda: waiting)
    place.locator("#distance").fill("100")
    until(place, lambda: len(waiting) == 2)
    assert [route.request.post_data_json["distance_m"] for route in waiting] == [1900, 100]
    waiting[1].continue_()
    expect(place).to_have_url(re.compile("walk=100"))
    expect(place.locator("#place-result")).not_to_have_class("stale")


def test_a_busy_server_is_asked_again_and_a_slider_keeps_a_search(page):
    page.route("**/api/v1/brief", lambda route: route.fulfill(status=429, json={}), times=1)
    waiting = held(page, "**/api/v1/places*")
    find(page, "Kahvila")
    until(page, lambda: waiting)
    page.locator("#distance").fill("200")
    until(page, lambda: len(waiting) == 2)
    waiting[1].continue_()
    expect(page).to_have_url(re.compile("name=Kahvila&walk=200"))
    expect(page.locator("#place-status")).to_contain_text("Found Kahvila (cafe")


@both_widths
def test_after_a_failure_the_error_is_in_view_and_the_sliders_serve_the_place_on_screen(place):
    find(place, "10,10")
    expect(place.get_by_role("alert")).to_contain_text("outside the map")
    place.locator("#distance").fill("200")
    expect(place).to_have_url(re.compile("name=Market&walk=200"))

    place.route("**/api/v1/brief", lambda route: route.abort())
    place.get_by_text("More figures").scroll_into_view_if_needed()
    place.locator("#map").press("Enter")
    expect(place.get_by_role("alert")).to_be_in_viewport(ratio=0.95)
    find(place, "95,10")
    expect(place.get_by_role("alert")).to_contain_text("is not on Earth")


def test_the_keyboard_reaches_the_zoom_at_once_and_suggestions_are_buttons(place):
    place.locator("#map").focus()
    stops = []
    for _ in range(3):
        place.keyboard.press("Tab")
        stops.append(place.evaluate("document.activeElement.ariaLabel"))
    assert "Zoom in" in stops
    find(place, SCRIPT[:7])
    place.get_by_role("alert").get_by_role("button", name=SCRIPT).click()
    expect(place.locator("#place h2.title")).to_have_text(SCRIPT)
    place.get_by_role("button", name="Supermarket", exact=True).click()
    expect(place.locator(".leaflet-pane .role-named:not(.halo)")).to_have_count(1)


@both_widths
def test_a_gaps_choice_outlasts_a_change_of_activity_and_is_in_the_download(page, town_sketch):
    drop(page, walk_csv=(recorded := track_csv(town_sketch)))
    expect(page.locator(".gap")).to_contain_text(SCRIPT)
    expect(page.locator("#track-result")).to_contain_text("Moving time")
    name, best = saved(page, "CSV")
    assert name == "filled-walk.csv" and best.count("\n") > recorded.count("\n")

    waiting = held(page, "**/gaps/0")
    page.get_by_label("Leave it open").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV", exact=True).click()
        until(page, lambda: waiting)
        waiting[0].continue_()
    assert Path(download.value.path()).read_text().count("\n") == recorded.count("\n")
    page.unroute("**/gaps/0")

    page.locator("#track-activity").select_option("hiking")
    expect(page.locator("#track-result > p").first).to_have_text("Hiking")
    expect(page.get_by_label("Leave it open")).to_be_checked()


def test_a_hint_changes_a_gap_and_a_track_can_be_matched(page, town_sketch):
    drop(page, walk_csv=track_csv(town_sketch))
    page.get_by_label("A hint for gap 1").fill("along Row 3")
    page.keyboard.press("Enter")
    expect(page.locator(".gap")).to_contain_text("Hint used")
    expect(page.locator(".gap label:has(:checked)")).to_contain_text("Row 3")
    page.locator("#track-task").select_option("match")
    expect(page.locator("#track-result table")).to_contain_text("Column 4")
    assert saved(page, "GPX")[0] == "matched-walk.gpx"


def test_a_refused_file_is_not_mistaken_for_the_last_one_or_sent_again(page, town_sketch):
    drop(page, walk_csv=track_csv(town_sketch), notes_gpx="<html></html>")
    expect(page.locator(".gap")).to_be_visible()
    page.get_by_role("button", name="notes.gpx").click()
    expect(page.get_by_role("alert")).to_contain_text("notes.gpx")
    expect(page.locator("#track .downloads")).to_have_count(0)
    sent = held(page, "**/api/v1/fill")
    page.locator("#track-activity").select_option("hiking")
    page.get_by_role("button", name="walk.csv").click()
    until(page, lambda: sent)
    assert len(sent) == 1
    sent[0].continue_()
    expect(page.locator("#track h2.title")).to_have_text("walk.csv")


@both_widths
def test_an_ambiguous_table_is_asked_about_beside_its_rows(page, town_sketch):
    points = (town_sketch.point(20 * step, 200) for step in range(9))
    drop(page, log_csv="time,lat,lon\n" + "".join(f"5/6/2020 10:0{n}:00,{y},{x}\n" for n, (y, x) in enumerate(points)))
    expect(page.get_by_role("alert")).to_contain_text("“Date order”")
    expect(page.locator("#track-reading table")).to_contain_text("5/6/2020 10:00:00")
    page.get_by_label("Date order").select_option("dmy")
    page.get_by_label("Time zone").select_option("Europe/Helsinki")
    page.get_by_role("button", name="Read it this way").click()
    assert "2020-06-05T07:00:00" in saved(page, "GPX")[1]


def test_a_track_outside_the_map_is_explained_and_kml_is_said_to_become_gpx(page):
    line = "<LineString><coordinates>10,10 10.0001,10 10.0002,10</coordinates></LineString>"
    drop(page, far_kml=f"<kml><Placemark>{line}</Placemark></kml>")
    expect(page.locator("#track-status")).to_contain_text("outside the map, which covers")
    expect(page.get_by_role("button", name="Back to the map")).to_be_visible()
    expect(page.locator("#track .downloads button").first).to_have_text("GPX")


@both_widths
def test_a_route_keeps_its_ends_and_its_chips_can_be_turned_round(page):
    page.get_by_role("tab", name="Route").click()
    page.mouse.click(*pixel(page, 50, 200))
    expect(page.get_by_text("Now click the end")).to_be_visible()
    page.mouse.click(*pixel(page, 550, 200))
    expect(page.locator("#route-result")).to_contain_text(SCRIPT)
    page.locator("#route-wish").fill("past cafés")
    page.locator("#route-detour").select_option("2")
    expect(page.locator(".chips")).to_contain_text("Seek cafes")
    assert "Row 3" in saved(page, "GPX")[1] and saved(page, "FIT course")[1][8:12] == ".FIT"

    page.get_by_label("The opposite of Seek cafes").click()
    expect(page.locator(".chips")).to_contain_text("Avoid cafes")
    page.reload()
    expect(page.locator(".chips")).to_contain_text("Avoid cafes")
    end = page.locator("#route-to").input_value()
    page.mouse.click(*pixel(page, 300, 500))
    expect(page.get_by_role("button", name="End here")).to_be_visible()
    page.locator(".leaflet-popup-close-button").click()
    page.locator("#route-from").fill("")
    page.mouse.click(*pixel(page, 50, 400))
    expect(page.locator("#route-result")).to_contain_text("Row 4")
    expect(page.locator("#route-to")).to_have_value(end)


def test_pins_are_dragged_names_are_matched_and_a_trip_can_be_round(page, address):
    page.goto(f"{address}#/route?from=Market&to=Kahvil")
    page.get_by_role("alert").get_by_role("button", name="Kahvila").click()
    expect(page.locator("#route-result")).to_contain_text("To Kahvila (café")
    target = pixel(page, 500, 500)
    page.locator(".pin", has_text="B").hover()
    page.mouse.down()
    page.mouse.move(*target, steps=4)
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"from=Market&to=48\.\d+,11\.\d+"))

    page.get_by_label("Round trip").check()
    page.get_by_label("Length, km").fill("1.2")
    page.keyboard.press("Enter")
    expect(page.locator("#route-result .figures")).to_contain_text("Asked for1.20 km")
    assert "Flying" not in page.locator("#route-activity").inner_text()


def test_a_routes_walker_sets_its_time_and_outlasts_a_reload(page, address):
    page.goto(f"{address}#/route?from=Market&km=1.2")
    figures = page.locator("#route-result .figures")
    expect(figures).to_contain_text("Time15 min")
    page.locator("#route-traveller").select_option("older")
    expect(figures).to_contain_text("Time20 min")
    page.reload()
    expect(figures).to_contain_text("Time20 min")


@both_widths
def test_coverage_counts_who_gains_from_a_new_facility(page, address):
    page.goto(f"{address}#/coverage?need=supermarket&minutes=2")
    expect(page.locator("#coverage h2.title")).to_contain_text("% of streets are within 2 minutes")
    before = page.locator("#coverage .figures dd").first.inner_text()
    page.mouse.click(*pixel(page, 150, 450))
    expect(page.locator("#coverage-result")).to_contain_text(re.compile(r"[1-9][\d.]* km more street|0\.[1-9] km more"))
    page.reload()
    expect(page.locator(".pin")).to_have_text("+")
    page.get_by_role("button", name="Remove the new ones").click()
    expect(page.locator("#coverage .figures dd").first).to_have_text(before)
    assert json.loads(saved(page, "GeoJSON")[1])["features"]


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
