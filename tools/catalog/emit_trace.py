"""Writes the tables from which src/trace/ knows every call of every library."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from . import headers, shown
from .model import Catalog, CatalogError, Entry

MOST_FIELDS = 31  # A record has one bit for each.


def result_codes(catalog: Catalog) -> shown.Names:
    """Those of the newest header, since each function is read from the last that has it."""
    types = (each.function.result.source for each in filter(catalog.returns_code, catalog.entries))
    declared = {each.get_canonical().get_declaration().hash: each for each in types if each}
    return max(map(shown.enumerators, declared.values()), key=len)


class Tables:
    """Gives equal lists of names, and equal signatures, one number."""

    def __init__(self, known: Mapping[str, int]) -> None:
        self.constants = known
        self.names: dict[shown.Names, int] = {(): 0}
        self.signatures: dict[tuple[str, ...], int] = {}
        self.fields: list[str] = []
        self.points: list[str] = []
        self.field_count = 0

    def names_of(self, names: shown.Names) -> int:
        return self.names.setdefault(names, len(self.names))

    def field(self, it: shown.Field) -> str:
        numbers = f"{it.parameter}, {it.size}, {it.partner}, {str(it.is_factor).lower()}"
        kinds = f"A::{it.access}, K::{it.kind}"
        return f'{{"{it.name}", {kinds}, {numbers}, {it.offset}, {self.names_of(it.names)}}},'

    def add(self, catalog: Catalog, entry: Entry, codes: shown.Names) -> None:
        returns_code = catalog.returns_code(entry)
        fields = list(shown.fields(entry, returns_code, self.constants))
        if len(fields) > MOST_FIELDS:
            raise CatalogError(f"{entry.symbol} has more values than a trace can show")
        columns = (
            *(f'"{name}"' for name in (entry.symbol, entry.base, catalog.library.name)),
            f"{{fields + {self.field_count}, {len(fields)}}}",
            self.names_of(codes if returns_code else ()),
            self.signatures.setdefault(entry.function.abi, len(self.signatures)),
            shown.element_size(entry) if any(field.is_factor for field in fields) else 0,
        )
        self.points.append(f"  {{{', '.join(map(str, columns))}}},")
        self.fields.append(" ".join([f"  /* {entry.symbol} */", *map(self.field, fields)]))
        self.field_count += len(fields)


def points_source(tables: Tables) -> Iterator[str]:
    yield from ('#include "trace/points.hpp"', "namespace cudaload::trace {", "namespace {")
    yield from ("using A = Access;", "using K = Kind;")
    yield "// NOLINTBEGIN(modernize-avoid-c-arrays)"
    for names, number in list(tables.names.items())[1:]:
        yield f"constexpr Name names_{number}[] = {{"
        yield from (f'  {{{value}, "{name}"}},' for value, name in names)
        yield "};"
    yield from ("constexpr Names lists[] = {", "  {},")
    yield from (f"  names_{number}," for number in range(1, len(tables.names)))
    yield from ("};", "constexpr Field fields[] = {", *tables.fields, "};")
    yield from ("constexpr Point rows[] = {", *tables.points, "};")
    yield from ("// NOLINTEND(modernize-avoid-c-arrays)", "}")
    yield "constexpr support::Span<Names> name_lists = lists;"
    yield from ("constexpr support::Span<Point> points = rows;", "}")


def wrappers_source(tables: Tables) -> Iterator[str]:
    yield from ('#include "catalogs/abi.hpp"', '#include "trace/wrapper.hpp"')
    yield from ("namespace cudaload::trace {", "using namespace catalogs;")
    yield from ("Function wrapper_for(const Point& point) {", "  switch (point.signature) {")
    for signature, number in tables.signatures.items():
        yield f"    case {number}: return erased(wrapper<{', '.join(signature)}>);"
    yield from ("  }", "  return nullptr;", "}", "}")


def files(catalogs: Sequence[Catalog], newest_headers: Path) -> dict[str, list[str]]:
    """The files' lines, by their paths in the repository."""
    tables = Tables(headers.constants(newest_headers))
    for flags in shown.FLAGS.values():
        if not any(re.fullmatch(flags, name) for name in tables.constants):
            raise CatalogError(f"cuda.h has no flag like {flags}")
    rows = [(entry.symbol, catalog, entry) for catalog in catalogs for entry in catalog.entries]
    codes = {catalog.library.name: result_codes(catalog) for catalog in catalogs}
    for _, catalog, entry in sorted(rows, key=lambda row: row[0]):
        tables.add(catalog, entry, codes[catalog.library.name])
    return {
        "src/trace/generated/points.cpp": list(points_source(tables)),
        "src/trace/generated/wrappers.cpp": list(wrappers_source(tables)),
    }
