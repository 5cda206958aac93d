"""Catalogs that are dated by the history of their headers."""

from dataclasses import replace
from pathlib import Path

import pytest

from catalog.libraries import Library
from catalog.model import CatalogError, Entry
from catalog.releases import ALWAYS, read_releases

LAMP = Library("lamp", ("lamp.h",), prefix="lamp", result="int", separate=True)


def entries(tmp_path: Path, library: Library, headers: dict[int, str]) -> dict[str, Entry]:
    for version, text in headers.items():
        (tmp_path / str(version)).mkdir()
        (tmp_path / str(version) / "lamp.h").write_text(text)
    folders = {version: tmp_path / str(version) for version in headers}
    return {entry.symbol: entry for entry in read_releases(library, folders).entries}


def test_a_function_is_dated_by_its_first_header_and_outlives_its_last(tmp_path: Path) -> None:
    found = entries(
        tmp_path,
        LAMP,
        {
            11080: "int lampOn(void); int lampGone(void);",
            12000: "int lampOn(void); int lampOn_v2(int); int lampDim_v1(void);",
            12010: "int lampOn(void); int lampOn_v2(int);\n#define lampOn lampOn_v2\n",
        },
    )
    facts = {symbol: (entry.base, entry.since, entry.adopted) for symbol, entry in found.items()}
    assert facts == {
        "lampOn": ("lampOn", 0, ALWAYS),
        "lampOn_v2": ("lampOn", 12000, 12010),
        "lampGone": ("lampGone", 0, ALWAYS),
        "lampDim_v1": ("lampDim_v1", 12000, 0),
    }


def test_a_newer_type_is_used_only_behind_a_macro_that_came_with_it(tmp_path: Path) -> None:
    old = "int lampOn(void);"
    new = old + "\n#define LAMP_RED 1\ntypedef struct { int a; } Colour; int lampTint(Colour*);"
    unmarked = new + "typedef struct { int a; } Shape; int lampForm(Shape*);"
    found = entries(tmp_path, LAMP, {12000: old, 12010: new, 12020: unmarked})
    assert (found["lampOn"].guard, found["lampTint"].guard) == ("", "defined(LAMP_RED)")
    assert found["lampForm"].function.parameters[0].type.portable == "void *"


def test_each_release_of_a_major_version_gets_a_suffix_even_with_no_header(tmp_path: Path) -> None:
    library = replace(LAMP, plain_names_since=12020)
    found = entries(
        tmp_path, library, {12000: "int __lampOn_12_0(int);", 12020: "int __lampOn_12_2(int);"}
    )
    assert {symbol: entry.since for symbol, entry in found.items()} == {
        "__lampOn_12_0": 12000,
        "__lampOn_12_1": 12010,
        "__lampOn_12_2": 12020,
        "lampOn": 12020,
    }


def test_a_function_that_changes_its_types_stops_the_generator(tmp_path: Path) -> None:
    with pytest.raises(CatalogError, match="lampOn changes its types in release 12010"):
        entries(tmp_path, LAMP, {12000: "int lampOn(int);", 12010: "int lampOn(long);"})
