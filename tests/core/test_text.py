import stat

import pytest

from groundway.core.errors import InputError, reworded
from groundway.core.files import write_atomically
from groundway.core.json_files import json_rows
from groundway.core.text import decoded, plain_name, read_text

TEXTS = [
    '[models."töölö"]\nspec = "ollama:my-tune"\n',
    "name,lat,lon\nUn€uro,43.1,7.2\n",
    "a,b\n" + "1.5,2.5\n" * 2000 + "Èze,1\n",
    "Tolón is 300 m² — “close”.\n",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", TEXTS, ids=["accents", "symbol", "late accent", "prose"])
def test_text_is_the_same_however_it_was_saved(text, encoding):
    assert decoded(text.encode(encoding))[0] == text


def test_an_unknown_code_page_keeps_its_bytes_and_its_ascii():
    content = "time,lat,lon,note\n1,2,3,東京・港区\n".encode("cp932")
    text, encoding = decoded(content)
    assert text.startswith("time,lat,lon") and text.encode(encoding) == content


def test_utf_8_is_believed_however_dense_its_accents():
    assert decoded(("é,2\n" * 100).encode())[1] == "utf_8"


def test_a_named_encoding_is_used_and_bytes_that_are_not_text_are_refused(tmp_path):
    assert decoded("Москва".encode("cp1251"), "cp1251")[0] == "Москва"
    (tmp_path / "photo").write_bytes(bytes(range(256)) + b"\0\0\0")
    with pytest.raises(InputError, match="not text"):
        read_text(tmp_path / "photo", "persona")


def test_json_rows_come_from_lines_or_a_list_with_their_line(tmp_path):
    (tmp_path / "rows").write_text('{"a": NaN}\r\n\r\n\ufeff[{"a": 1},\n{"a": 2}]\n{"a"', encoding="utf-8-sig")
    rows = json_rows(tmp_path / "rows", "claims file")
    assert [next(rows) for _ in range(3)] == [(1, {"a": None}), (3, {"a": 1}), (3, {"a": 2})]
    with pytest.raises(InputError, match="line 5"):
        next(rows)


def test_names_match_without_case_accents_or_punctuation():
    assert plain_name("  Café-Straße (SUD) ") == "cafe strasse sud"


def test_an_error_names_its_settings_for_each_front_end_to_reword():
    error = InputError("Set `date_order`, or run `groundway map list` with `street_map`.")
    assert error.settings == ("date_order", "street_map")
    assert reworded(str(error), str.upper) == "Set DATE_ORDER, or run `groundway map list` with STREET_MAP."


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_rewritten_file_keeps_its_permissions(tmp_path, mode):
    (path := tmp_path / "talk.json").touch()
    path.chmod(mode)
    write_atomically(path, "new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", mode)
