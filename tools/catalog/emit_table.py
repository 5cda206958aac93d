"""Writes a public dispatch table."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from .model import Catalog, Entry


def released_members(table_file: Path) -> list[str]:
    return re.findall(r"\(\*(\w+)\)\(", table_file.read_text()) if table_file.exists() else []


def member(entry: Entry) -> str:
    parameters = ", ".join(parameter.type.portable for parameter in entry.function.parameters)
    return f"  {entry.function.result.portable} (*{entry.symbol})({parameters or 'void'});"


def table(
    name: str, header: str, members: Sequence[Entry], catalogs: Sequence[Catalog]
) -> Iterator[str]:
    renamed = {macro for catalog in catalogs for macro in catalog.macros}
    macros = sorted(renamed & {entry.symbol for entry in members})
    yield from ("#pragma once", f"#include <{header}>", "#include <stdint.h>")
    if macros:
        yield f"/* {header} renames these with macros, but each needs a member of its own. */"
    yield from (f'#pragma push_macro("{macro}")\n#undef {macro}' for macro in macros)
    tags = re.findall(r"struct \w+", "".join(map(member, members)))
    yield from (f"{tag};" for tag in sorted(set(tags)))
    yield f"struct {name} {{"
    for guard, run in groupby(members, lambda entry: entry.guard):
        entries = list(run)
        if guard:
            yield f"#if {guard}"
        yield from map(member, entries)
        if guard:
            yield "#else"
            yield from (f"  const void *{entry.symbol};" for entry in entries)
            yield "#endif"
    yield "};"
    yield from (f'#pragma pop_macro("{macro}")' for macro in macros)
