"""Which pointers a trace may follow."""

from pathlib import Path

import pytest

from catalog import shown
from catalog.collect import read
from catalog.libraries import Library


def fields_of(folder: Path, declaration: str) -> str:
    (folder / "lamp.h").write_text(
        "typedef enum { LAMP_OK } lampResult; typedef struct lamp_st* lamp_t;"
        "typedef struct { int watts; } lampFacts;" + declaration
    )
    catalog = read(Library("lamp", ("lamp.h",), prefix="lamp", result="lampResult"), [folder])
    [entry] = catalog.entries
    fields = shown.fields(entry, catalog.returns_code(entry), {})
    return ", ".join(f"{each.access} {each.kind} {each.size}" for each in fields)


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ("lamp_t* lamp, short* watts", "output address 8, output integer 2"),
        ("lamp_t lamp, const int* watts", "value address 8, value address 0"),
        ("lamp_t* lamps, unsigned* count", "value address 0, output natural 4"),
        ("int numLamps, float* watts", "value integer 4, value address 0"),
        ("const char* name, const char** text", "input text 0, output text 8"),
        ("char* name, int length", "buffer text 0, value integer 4"),
        ("char* name, int* length", "value address 0, output integer 4"),
        ("char* log, void* data", "value address 0, value address 0"),
        ("lampFacts* facts, lampFacts copy", "value address 0, value opaque 0"),
    ],
)
def test_only_a_pointer_to_one_known_value_is_followed(
    tmp_path: Path, parameters: str, expected: str
) -> None:
    assert fields_of(tmp_path, f"lampResult lampCall({parameters});") == expected


def test_each_signed_type_is_forwarded_and_shown_as_a_number(tmp_path: Path) -> None:
    declaration = "lampResult lampCall(char grade, long long hours);"
    assert fields_of(tmp_path, declaration) == "value integer 1, value integer 8"


def test_a_result_that_is_no_code_is_a_field(tmp_path: Path) -> None:
    assert fields_of(tmp_path, "const char* lampName(void);") == "result text 0"
