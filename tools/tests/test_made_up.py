"""The made-up library of tests/made_up/. With REGENERATE set, this writes its generated files."""

import os
from pathlib import Path

import pytest

from catalog import emit_library
from catalog.collect import read
from catalog.libraries import Library
from catalog.model import CatalogError

FOLDER = Path(__file__).parents[2] / "tests/made_up"
LANTERN = Library("lantern", ("lantern.h",), prefix="lantern", result="lanternResult")


def test_its_generated_files_come_from_its_description() -> None:
    catalog = read(LANTERN, [FOLDER])
    for name, lines in emit_library.files(catalog, catalog.entries).items():
        if "REGENERATE" in os.environ:
            (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
            (FOLDER / name).write_text(emit_library.text(lines))
        assert (FOLDER / name).read_text() == emit_library.text(lines)


def test_a_row_has_the_result_and_each_parameter_by_name_and_declared_type() -> None:
    rows = {entry.symbol: emit_library.row(entry) for entry in read(LANTERN, [FOLDER]).entries}
    assert rows["lanternLight"].endswith(
        'Ptr, (Ptr colour, F64 watts), (colour, watts), "lanternLamp_t", '
        '("const char *", "double"))'
    )
    assert 'void, (Ptr argument1), (argument1), "void", ("lanternLamp_t")' in rows["lanternPutOut"]


@pytest.mark.parametrize(
    ("declaration", "complaint"),
    [
        ("long double lanternA(void);", "no ABI type"),
        ("int lanternA(const char* format, ...);", "variadic"),
        ("int other(void);", "declare no lantern function"),
    ],
)
def test_what_cannot_be_forwarded_is_refused(
    tmp_path: Path, declaration: str, complaint: str
) -> None:
    (tmp_path / "lantern.h").write_text(declaration)
    with pytest.raises(CatalogError, match=complaint):
        read(LANTERN, [tmp_path])
