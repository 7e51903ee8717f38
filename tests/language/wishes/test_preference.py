import pytest

from groundway.core.errors import InputError
from groundway.language.wishes.preference import Preference

VERSION_1 = """{
  "format_version": 1,
  "seek": ["cafes", "lit"], "avoid": ["main_roads"], "exclude": ["steps"],
  "via": ["Plaza de España"], "not_via": ["Gran Vía"], "max_detour": 1.5
}"""
SAVED = Preference(
    seek=("cafes", "lit"),
    avoid=("main_roads",),
    exclude=("steps",),
    via=("Plaza de España",),
    not_via=("Gran Vía",),
    max_detour=1.5,
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_version_1_file_opens_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "wish.json").write_text(VERSION_1, encoding=encoding, newline="\r\n")
    assert Preference.read(tmp_path / "wish.json") == SAVED


def test_a_feature_may_be_typed_in_any_case_or_be_any_kind_of_place():
    typed = Preference.from_dict({"seek": ["Cafés", "Bus stop", "shop=tea"], "avoid": ["main roads"]})
    assert (typed.seek, typed.avoid) == (("cafes", "bus_stop", "shop=tea"), ("main_roads",))


def test_what_is_written_reads_back(tmp_path):
    SAVED.write(tmp_path / "wish.json")
    assert Preference.read(tmp_path / "wish.json") == SAVED


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not JSON"),
        ("[]", "not a JSON object"),
        ('{"format_version": 2}', "Upgrade"),
        ('{"exlude": ["steps"]}', "no field 'exlude'"),
        ('{"seek": "cafes"}', "Give a list"),
        ('{"seek": ["zebras"]}', "can't be planned by 'zebras'"),
        ('{"seek": ["steps"], "exclude": ["steps"]}', "more than one"),
        ('{"exclude": ["steps"], "exclude": []}', "twice"),
        ('{"max_detour": NaN}', "detour"),
        ('{"max_detour": "1.3"}', "detour"),
        ('{"via": ["a", "b", "c", "d", "e", "f", "g", "h", "i"]}', "at most"),
    ],
)
def test_a_faulty_file_names_its_fault(tmp_path, text, words):
    (tmp_path / "wish.json").write_text(text)
    with pytest.raises(InputError, match=words):
        Preference.read(tmp_path / "wish.json")
