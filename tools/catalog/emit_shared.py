"""Writes the files that all the libraries share."""

from collections.abc import Iterator, Mapping, Sequence

from . import headers
from .collect import Toolkits
from .emit_table import table
from .model import Catalog, Entry, late_arrivals

TABLE_FILE = "include/cudaload/generated/table.h"


def listing(
    folder: str, type_: str, variable: str, catalogs: Sequence[Catalog], optional: str
) -> Iterator[str]:
    """`optional` is put before the declarations of the separate libraries' variables."""
    libraries = [catalog.library for catalog in catalogs]
    yield from ("#pragma once", "#include <array>", '#include "platform/target.hpp"')
    yield from (f'#include "{folder}/generated/{library.name}.hpp"' for library in libraries)
    yield f"namespace cudaload::{folder} {{"
    if optional:
        yield "// NOLINTBEGIN(readability-redundant-declaration)"
        for name in (library.name for library in libraries if library.separate):
            yield f"namespace {name} {{ extern {optional} {type_} {variable}; }}"
        yield "// NOLINTEND(readability-redundant-declaration)"
        yield "/// In the order of cudaload_library. One that a static program leaves out is null."
    else:
        yield "/// As in all.hpp, but using this makes a static program hold every library."
    items = ", ".join(f"&{library.name}::{variable}" for library in libraries)
    name = "all" if optional else "every"
    yield f"constexpr std::array<{type_}*, {len(libraries)}> {name} = {{{items}}};"
    yield "}"


def prefixes(catalogs: Sequence[Catalog]) -> Iterator[str]:
    items = ", ".join(f'"{catalog.library.prefix.lower()}"' for catalog in catalogs)
    yield "namespace cudaload::catalogs {"
    yield "/// What each one's names start with, in lower case and after any underscores."
    yield f"constexpr std::array<std::string_view, {len(catalogs)}> prefixes = {{{items}}};"
    yield "}"


def results(codes: Mapping[str, int]) -> list[str]:
    return [f"CUDALOAD_RESULT({name}, {code})" for name, code in codes.items()]


def arrivals(catalogs: Sequence[Catalog], toolkits: Toolkits) -> list[str]:
    names = {version: headers.mentioned_names(path) for version, path in toolkits.folders.items()}
    dated = (entry for each in catalogs if each.library.dated for entry in each.entries)
    late = late_arrivals(dated, names)
    return [f'{{"{symbol}", {version}}},' for symbol, version in late.items()]


def files(
    catalogs: Sequence[Catalog], members: Sequence[Entry], toolkits: Toolkits
) -> dict[str, list[str]]:
    """The files' lines, by their paths in the repository."""
    optional = "CUDALOAD_IF_LINKED"
    in_table = [catalog for catalog in catalogs if not catalog.library.separate]
    return {
        "src/catalogs/generated/all.hpp": list(
            listing("catalogs", "const Catalog", "catalog", catalogs, optional)
        )
        + list(prefixes(catalogs)),
        "src/libraries/generated/all.hpp": list(
            listing("libraries", "loader::Library", "library", catalogs, optional)
        ),
        "src/libraries/generated/every.hpp": list(
            listing("libraries", "loader::Library", "library", catalogs, "")
        ),
        "src/catalogs/generated/results.inc": results(headers.result_codes(toolkits.newest)),
        "src/info/generated/late_arrivals.inc": arrivals(catalogs, toolkits),
        "include/cudaload/generated/catalog_version.h": [
            "#pragma once",
            "/** The newest CUDA version whose entry points cudaload knows. */",
            f"#define CUDALOAD_CATALOG_VERSION {toolkits.version}",
        ],
        TABLE_FILE: list(table("cudaload_table", "cuda.h", members, in_table)),
    }
