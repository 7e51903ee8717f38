"""Photos made in the test, and a model that answers by their colour."""

import base64
import csv
import io
import json

import pytest
from PIL import Image

from groundway.api.brief import Layer, brief
from groundway.api.scenes import SceneQuestion, street_scenes
from groundway.chat.conversation import Conversation
from groundway.core.errors import InputError, ModelError
from groundway.scenes.questions import as_questions

from helpers.models import ScriptedModel, chat_completion
from helpers.town import town

GREEN, GREY = (0, 200, 0), (90, 90, 90)


def save_photo(path, colour, point=None, orientation=1):
    exif = Image.Exif()
    exif[0x0112] = orientation
    if point:
        lat, lon = ((int(abs(each)), 0, round(abs(each) % 1 * 3600, 4)) for each in point)
        exif[0x8825] = {1: "NS"[point[0] < 0], 2: lat, 3: "EW"[point[1] < 0], 4: lon}
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (1200, 800), colour).save(path, exif=exif)


def by_colour(messages):
    is_green = Image.open(io.BytesIO(messages[0].jpeg)).getpixel((0, 0))[1] > 150
    if "percentage" in messages[0].content:
        return "80%" if is_green else "About 10."
    return ("Urban.", "It is rural")[is_green] if "rural" in messages[0].content else ("Yes, no doubt", "No")[is_green]


@pytest.fixture
def folder(tmp_path):
    for name, colour in (("a.jpg", GREEN), ("b.JPG", GREY), ("deeper/c.jpg", GREY)):
        save_photo(tmp_path / "photos" / name, colour, town()[1].point)
    return tmp_path / "photos"


@pytest.mark.parametrize("name", ["layer.csv", "layer.geojson"])
def test_the_answers_are_a_layer_that_ask_cites_as_an_estimate(folder, tmp_path, name):
    street_scenes(folder, ["greenery", "sidewalk", "setting"], model=ScriptedModel(by_colour), output=tmp_path / name)
    street_map, centre = town()
    layers = [Layer(each, tmp_path / name, each) for each in ("greenery", "sidewalk", "setting_rural")]
    found = brief(street_map, lat=centre.point.lat, lon=centre.point.lon, population="none", layers=layers)
    assert [each["value"] for each in found.to_dict()["estimates"].values()] == [33.33, 0.6667, 0.3333]
    said = Conversation(found).ask("What is the greenery estimate?").text
    assert "33" in said and "estimate" in said


def test_the_model_gets_a_small_upright_copy_with_no_position(tmp_path):
    save_photo(tmp_path / "a.jpg", GREEN, (-33.8688, -70.6483), orientation=6)
    model = ScriptedModel(by_colour)
    [scene] = street_scenes(tmp_path / "a.jpg", "greenery", model=model).scenes
    sent = Image.open(io.BytesIO(model.calls[0].messages[0].jpeg))
    assert (scene.lat, scene.lon) == pytest.approx((-33.8688, -70.6483))
    assert sent.size == (341, 512) and not sent.getexif()


def test_a_bad_photo_is_reported_and_the_rest_are_done(folder, tmp_path):
    save_photo(folder / "nowhere.jpg", GREEN)
    save_photo(folder / "no-fix.jpg", GREEN, (0, 0))
    (folder / "text.jpg").write_text("not a picture")
    (folder / "cut.jpg").write_bytes((folder / "a.jpg").read_bytes()[:2000])
    (folder / "._a.jpg").write_text("a Mac's resource fork")
    found = street_scenes(folder, "greenery", model=ScriptedModel(by_colour), output=tmp_path / "out.csv")
    assert [bool(scene.error) for scene in found.scenes] == [False, False, True, False, True, True, True]
    assert "3 of 7" in found.to_text() and "nowhere.jpg: It has no position" in found.to_text()
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 4 and "a.jpg (greenery: 80)" in found.to_html()


@pytest.mark.parametrize(
    ("reply", "value"),
    [("0.", 0), ("35%\n35/100 * 2", 35), ("12.4", 12), ("101", None), ("20 or 30", None), ("?", None)],
)
def test_an_answer_off_the_scale_is_missing_and_not_zero(folder, reply, value):
    [scene] = street_scenes(folder / "a.jpg", "greenery", model=ScriptedModel(reply)).scenes
    assert scene.answers == {"greenery": value} and bool(scene.error) == (value is None)


def test_a_stopped_run_resumes_and_asks_again_about_a_changed_photo(folder):
    with pytest.raises(ModelError):
        street_scenes(folder, "greenery", model=ScriptedModel(["1", "2", ModelError("down")]))
    save_photo(folder / "b.JPG", GREEN, (1, 1))
    found = street_scenes(folder, "greenery", model=ScriptedModel("3"))
    assert [scene.answers["greenery"] for scene in found.scenes] == [1, 3, 3]


def test_context_comes_from_the_map_and_the_table(folder):
    save_photo(folder / "far.jpg", GREEN)
    lat, lon = town()[1].point
    (folder / "photos.csv").write_text(f"File;Lat;Lon;Note\nfar.jpg;1;1;\na.jpg;{lat};{lon};A <b>lane\n", "utf-16")
    model = ScriptedModel(by_colour)
    found = street_scenes(folder, "greenery", model=model, street_map=town()[0], context_column="note")
    assert "A ‹b›lane" in model.calls[0].text and "pharmacies (1)" in model.calls[0].text
    assert "Background" not in model.calls[-1].text and "context for 3" in found.to_text()


def test_questions_may_be_written_in_one_line():
    assert as_questions(["lit=Is it lit?", "lamps=How many? [0-9]", "road = Which? [wet sand|tar]"]) == (
        SceneQuestion("lit", "Is it lit?"),
        SceneQuestion("lamps", "How many?", (0, 9)),
        SceneQuestion("road", "Which?", choices=("wet sand", "tar")),
    )


@pytest.mark.parametrize(
    "asked", [["greenry"], ["lat=Where?"], ["a=How many? [9-1]"], ["a=Which? [x]"], ["a=Is it?", "A=Or not?"], []]
)
def test_a_question_that_cannot_be_asked_is_refused(asked):
    with pytest.raises(InputError):
        as_questions(asked)


@pytest.mark.parametrize("output", ["out.xlsx", "photos/photos.csv"])
def test_a_bad_output_is_refused_before_the_work(folder, tmp_path, output):
    (folder / "photos.csv").write_text("file,lat,lon\na.jpg,1,1\n")
    with pytest.raises(InputError):
        street_scenes(folder, model=ScriptedModel([AssertionError()]), output=tmp_path / output)


def test_the_command_asks_any_compatible_server(cli, http_server, folder, tmp_path):
    def answer(request):
        picture = json.loads(request.body)["messages"][0]["content"][0]["image_url"]["url"].partition(",")[2]
        return chat_completion(str(Image.open(io.BytesIO(base64.b64decode(picture))).width // 100))

    server = ("--model", "openai:eyes", "--base-url", http_server(answer), "--jobs", 2)
    run = cli("scenes", folder, "-q", "shopfronts", *server, "-o", tmp_path / "out.csv")
    assert run.code == 0 and "shopfronts: 5 on average" in run.out
    assert [row["shopfronts"] for row in csv.DictReader((tmp_path / "out.csv").read_text().splitlines())] == ["5"] * 3
