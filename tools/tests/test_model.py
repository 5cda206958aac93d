from pathlib import Path

import pytest
from clang.cindex import CursorKind

from catalog import headers
from catalog.libraries import LIBRARIES
from catalog.model import (
    Alias,
    Catalog,
    CatalogError,
    Entry,
    Function,
    Parameter,
    Type,
    adopt,
    late_arrivals,
    pair_with_typedefs,
    table_order,
)


def function(name: str, *abi: str) -> Function:
    parameters = tuple(Parameter("a", Type(f"{name}_t", type_, name)) for type_ in abi)
    return Function(name, Type("CUresult", "I32", "CUresult"), parameters)


def entries(symbols: str, typedefs: str) -> list[Entry]:
    return pair_with_typedefs(map(function, symbols.split()), map(function, typedefs.split()))


def test_variants_are_dated_by_number_not_by_spelling() -> None:
    paired = entries("cuA_v2 cuA_ptsz cuA", "cuA_v10000 cuA_v9020 cuA_v7000_ptsz")
    assert {e.symbol: e.since for e in paired} == {"cuA": 9020, "cuA_v2": 10000, "cuA_ptsz": 7000}


def test_a_symbol_without_a_typedef_is_refused() -> None:
    with pytest.raises(CatalogError, match="2 symbols but 1 typedefs"):
        entries("cuA cuA_v2", "cuA_v2000")


def test_a_typedef_with_other_arguments_is_refused() -> None:
    with pytest.raises(CatalogError, match="other types"):
        pair_with_typedefs([function("cuA", "U32")], [function("cuA_v2000", "U64")])


def test_the_table_gets_the_types_of_the_typedef_and_the_row_those_of_the_prototype() -> None:
    [entry] = pair_with_typedefs([function("cuA", "U32")], [function("cuA_v2000", "U32")])
    assert entry.function.parameters[0].type == Type("cuA_t", "U32", "cuA_v2000")


def test_adoption_follows_the_headers_not_the_introduction() -> None:
    paired = entries("cuA cuA_v2 cuA_v3 cuB", "cuA_v2000 cuA_v11040 cuA_v12050 cuB_v11040")
    meanings = {
        11070: {"cuA": "cuA", "cuB": "cuB"},
        13000: {"cuA": "cuA_v3", "cuB": "cuB"},
        14000: {"cuA": "cuB", "cuB": "cuB"},
    }
    adopted, aliases = adopt(paired, meanings)
    assert [entry.adopted for entry in adopted] == [2000, 0, 13000, 11040]
    assert aliases == [Alias("cuA", 14000, "cuB")]


def test_released_symbols_keep_their_slots() -> None:
    paired = [Catalog(LIBRARIES[0], entries("cuA cuB cuC", "cuA_v1000 cuB_v1000 cuC_v1000"), [])]
    assert [e.symbol for e in table_order(paired, ["cuC", "cuB"])] == ["cuC", "cuB", "cuA"]
    with pytest.raises(CatalogError, match="cuGone"):
        table_order(paired, ["cuGone"])


def test_a_struct_with_a_float_is_refused(tmp_path: Path) -> None:
    def abi(member: str) -> tuple[str, ...]:
        cursors = headers.parse(f"struct S {{ {member} a, b; }}; int cuA(struct S s);", [tmp_path])
        return headers.functions(cursors, CursorKind.FUNCTION_DECL, r"(cu\w+)", ())[0].abi

    assert abi("int") == ("I32", "Struct32<2>")
    with pytest.raises(CatalogError, match="no ABI type"):
        abi("float")


def test_a_symbol_is_late_if_a_header_as_new_as_its_typedef_lacks_it() -> None:
    dated = entries(
        "cuOld cuPrompt cuLate cuLate_ptsz cuElsewhere",
        "cuOld_v2000 cuPrompt_v12000 cuLate_v12000 cuLate_v12000_ptsz cuElsewhere_v3000",
    )
    names = {11080: {"cuOld"}, 12000: {"cuOld", "cuPrompt"}, 12010: {"cuOld", "cuPrompt", "cuLate"}}
    assert late_arrivals(dated, names) == {"cuLate": 12010, "cuLate_ptsz": 12010}
