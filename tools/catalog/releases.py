"""Assembles the catalog of a library that only its headers' history dates."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from clang.cindex import CursorKind

from . import headers
from .libraries import Library
from .model import (
    Catalog,
    CatalogError,
    Entry,
    Function,
    Parameter,
    Type,
    oldest_with_types,
    split_name,
)

# The header version of a variant that every header calls.
ALWAYS = 1
# A function that nothing declares is given as many words as any convention passes in registers, and
# a whole word as its result.
OPAQUE_WORDS = 8


def plain_name(symbol: str) -> str:
    """nvJitLinkCreate for __nvJitLinkCreate_12_8."""
    return re.sub(r"^__(\w+)_\d+_\d+$", r"\1", symbol)


def history(library: Library, folders: Mapping[int, Path], known: set[str]) -> dict[str, Entry]:
    """Each function as its last header has it, dated by its first. 0 stands for the oldest."""
    entries: dict[str, Entry] = {}
    for version, folder in sorted(folders.items()):
        cursors = headers.parse(headers.including(library.headers), [folder], library.defines)
        pattern = rf"(_*{library.prefix}\w+)"
        for found in headers.functions(cursors, CursorKind.FUNCTION_DECL, pattern, known):
            name = plain_name(found.name)
            since = version if version > min(folders) else 0
            earlier = entries.get(name, Entry(name, name, since, "plain", found))
            if earlier.function.abi != found.abi:
                raise CatalogError(f"{name} changes its types in release {version}")
            entries[name] = replace(earlier, function=found)
    return entries


def numbered_variants(
    library: Library, folders: Mapping[int, Path], entries: Mapping[str, Entry]
) -> Iterator[Entry]:
    """Joins name_v2 to name, where that exists, and finds when the headers began to call it."""
    bases = {name: base for name in entries if (base := split_name(name)[0]) in entries}
    adopted: dict[str, int] = {}
    for version, folder in sorted(folders.items()):
        for base, symbol in headers.meanings(
            {*bases.values()}, library.headers, [folder], ()
        ).items():
            if bases.get(symbol) == base:
                adopted.setdefault(symbol, version if version > min(folders) else ALWAYS)
    for name, entry in entries.items():
        yield replace(entry, base=bases.get(name, name), adopted=adopted.get(name, 0))


def release_variants(
    library: Library, folders: Mapping[int, Path], entries: Mapping[str, Entry]
) -> Iterator[Entry]:
    """A release exports each function under the suffix of every release of its major so far."""
    last_of_major = {version // 1000: version for version in sorted(folders)}
    declared = {
        major: (folders[last] / library.headers[0]).read_text(errors="replace")
        for major, last in last_of_major.items()
    }
    for name, entry in entries.items():
        yield replace(entry, since=max(entry.since, library.plain_names_since))
        for major, last in last_of_major.items():
            if f"__{name}_{major}_" not in declared[major]:
                continue
            for version in range(major * 1000, last + 1, 10):
                symbol = f"__{name}_{major}_{version % 1000 // 10}"
                yield replace(
                    entry, symbol=symbol, since=max(version, entry.since), adopted=version
                )


def undeclared(library: Library, entries: Mapping[str, Entry]) -> Iterator[Entry]:
    word = Type("void *", "Ptr", "void *")
    words = tuple(Parameter(f"argument{n + 1}", word) for n in range(OPAQUE_WORDS))
    result = Type(library.result, "U64", library.result)
    for name, twin in library.undeclared.items():
        function = entries[twin].function if twin else Function(name, result, words)
        yield Entry(name, name, 0, "plain", function)


def markers(library: Library, macros: Mapping[int, set[str]]) -> dict[int, str]:
    """For each release that has one, a macro that it and all later ones define, and no earlier."""
    found = {}
    for version in macros:
        since_then = set.intersection(*(names for v, names in macros.items() if v >= version))
        new = since_then.difference(*(names for v, names in macros.items() if v < version))
        if own := [name for name in new if name.startswith(library.prefix.upper())]:
            found[version] = library.late_markers.get(version, min(own))
    return found


def read_releases(library: Library, folders: Mapping[int, Path]) -> Catalog:
    header = library.headers[0]
    macros = {version: headers.defined_macros(f, header) for version, f in folders.items()}
    marker = markers(library, macros)
    types = {version: headers.type_names(f, header) for version, f in folders.items()}
    # The headers have no version to test, so a table can use a new type only from a marker on.
    usable = {
        version: set.intersection(*(names for v, names in types.items() if v >= version))
        for version in {min(folders), *marker}
    }
    functions = history(library, folders, usable[max(usable)])
    variants = release_variants if library.plain_names_since else numbered_variants
    entries = []
    for entry in (*variants(library, folders, functions), *undeclared(library, functions)):
        version = oldest_with_types(entry.function, usable)
        entries.append(replace(entry, guard=f"defined({marker[version]})" if version else ""))
    entries.sort(key=lambda entry: entry.symbol)
    return Catalog(library, entries, [], frozenset(set().union(*macros.values())))
