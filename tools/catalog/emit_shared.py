"""Writes the files that all the libraries share."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from . import headers
from .collect import Toolkits
from .model import Catalog, Entry

TABLE_FILE = "include/cudaload/generated/table.h"


def released_members(table_file: str) -> list[str]:
    return re.findall(r"\(\*(\w+)\)\(", table_file)


def member(entry: Entry) -> str:
    parameters = ", ".join(parameter.type.portable for parameter in entry.function.parameters)
    return f"  {entry.function.result.portable} (*{entry.symbol})({parameters or 'void'});"


def table(members: Sequence[Entry], catalogs: Sequence[Catalog], kits: Toolkits) -> Iterator[str]:
    renamed = kits.macros() | {alias.base for catalog in catalogs for alias in catalog.aliases}
    macros = sorted(renamed & {entry.symbol for entry in members})
    yield from ("#pragma once", "#include <cuda.h>", "#include <stdint.h>")
    yield "/* cuda.h renames these with macros, but each needs a member of its own. */"
    yield from (f'#pragma push_macro("{name}")\n#undef {name}' for name in macros)
    tags = re.findall(r"struct \w+", "".join(map(member, members)))
    yield from (f"{tag};" for tag in sorted(set(tags)))
    yield "struct cudaload_table {"
    for version, run in groupby(members, kits.oldest_with_types):
        entries = list(run)
        if version:
            yield f"#if CUDA_VERSION >= {version}"
        yield from map(member, entries)
        if version:
            yield "#else"
            yield from (f"  const void *{entry.symbol};" for entry in entries)
            yield "#endif"
    yield "};"
    yield from (f'#pragma pop_macro("{name}")' for name in macros)


def listing(folder: str, type_: str, variable: str, names: Sequence[str]) -> Iterator[str]:
    yield from ("#pragma once", "#include <array>")
    yield from (f'#include "{folder}/generated/{name}.hpp"' for name in names)
    yield f"namespace cudaload::{folder} {{"
    yield "/// In the order of cudaload_library."
    items = ", ".join(f"&{name}::{variable}" for name in names)
    yield f"constexpr std::array<{type_}*, {len(names)}> all = {{{items}}};"
    yield "}"


def files(
    catalogs: Sequence[Catalog], members: Sequence[Entry], toolkits: Toolkits
) -> dict[str, list[str]]:
    """The files' lines, by their paths in the repository."""
    names = [catalog.library.name for catalog in catalogs]
    return {
        "src/catalogs/generated/all.hpp": list(
            listing("catalogs", "const Catalog", "catalog", names)
        ),
        "src/libraries/generated/all.hpp": list(
            listing("libraries", "loader::Library", "library", names)
        ),
        "src/catalogs/generated/results.inc": [
            f"CUDALOAD_RESULT({name}, {code})"
            for name, code in headers.result_codes(toolkits.newest).items()
        ],
        "include/cudaload/generated/catalog_version.h": [
            "#pragma once",
            "/** The newest CUDA version whose entry points cudaload knows. */",
            f"#define CUDALOAD_CATALOG_VERSION {toolkits.version}",
        ],
        TABLE_FILE: list(table(members, catalogs, toolkits)),
    }
