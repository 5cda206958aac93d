"""Assembles each library's catalog from the headers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from clang.cindex import CursorKind

from . import headers, packages
from .libraries import Library
from .model import Alias, Catalog, CatalogError, Entry, adopt, oldest_with_types, pair_with_typedefs

WINDOWS_DEFINES = ("_WIN32", "_WIN64", "__stdcall=")


@dataclass(frozen=True)
class Toolkits:
    """The pinned header sets, by version."""

    folders: Mapping[int, Path]
    windows: Path  # The newest set, as it is on Windows.
    types: Mapping[int, set[str]]  # What each set's cuda.h declares.

    @staticmethod
    def fetch(cache: Path) -> "Toolkits":
        sets = packages.header_sets()
        folders = packages.fetch_all(sets, cache)
        types = {version: headers.type_names(folder) for version, folder in folders.items()}
        return Toolkits(folders, packages.fetch(sets[-1], cache, windows=True), types)

    @property
    def version(self) -> int:
        return max(self.folders)

    @property
    def newest(self) -> Path:
        return self.folders[self.version]

    def macros(self) -> set[str]:
        return set().union(*map(headers.macro_names, [self.windows, *self.folders.values()]))

    def completed(self, catalog: Catalog) -> Catalog:
        """With what a table needs to know of the releases of cuda.h."""
        entries = []
        for entry in catalog.entries:
            version = oldest_with_types(entry.function, self.types)
            entries.append(replace(entry, guard=f"CUDA_VERSION >= {version}" if version else ""))
        renamed = self.macros() | {alias.base for alias in catalog.aliases}
        return replace(catalog, entries=entries, macros=frozenset(renamed))


def make_catalog(library: Library, entries: list[Entry], aliases: list[Alias]) -> Catalog:
    if not entries:
        raise CatalogError(f"{library.name}'s headers declare no {library.prefix} function")
    aliases = aliases + [Alias(base, 0, symbol) for base, symbol in library.aliases.items()]
    return Catalog(
        library,
        sorted(entries, key=lambda entry: entry.symbol),
        sorted(aliases, key=lambda alias: (alias.base, alias.adopted)),
    )


def read(library: Library, folders: Sequence[Path], known: Collection[str] = ()) -> Catalog:
    """The catalog of a library whose headers say nothing of versions."""
    cursors = headers.parse(headers.including(library.headers), folders, library.defines)
    kind = CursorKind.TYPEDEF_DECL if library.typedef_prefix else CursorKind.FUNCTION_DECL
    pattern = rf"{library.typedef_prefix}({library.prefix}\w+)"
    found = headers.functions(cursors, kind, pattern, known)
    return make_catalog(library, [Entry(f.name, f.name, 0, "plain", f) for f in found], [])


def with_typedefs(names: Sequence[str]) -> list[str]:
    return [name.replace(".h", "Typedefs.h") for name in names]


def read_dated(library: Library, toolkits: Toolkits) -> Catalog:
    known = toolkits.types[toolkits.version]

    def entries_of(folder: Path, names: Sequence[str], defines: Sequence[str]) -> dict[str, Entry]:
        source = headers.including(with_typedefs(names))
        cursors = headers.parse(source, [folder], [*defines, *library.defines])
        pattern = rf"({library.prefix}\w+)"
        paired = pair_with_typedefs(
            headers.functions(cursors, CursorKind.FUNCTION_DECL, pattern, known),
            headers.functions(cursors, CursorKind.TYPEDEF_DECL, f"PFN_{pattern}", known),
        )
        return {entry.symbol: entry for entry in paired}

    linux_headers = library.headers + library.linux_headers
    windows_headers = library.headers + library.windows_headers
    on_linux = entries_of(toolkits.newest, linux_headers, ())
    on_windows = entries_of(toolkits.windows, windows_headers, WINDOWS_DEFINES)
    entries = [e if s in on_windows else replace(e, platform="elf") for s, e in on_linux.items()]
    entries += [replace(e, platform="windows") for s, e in on_windows.items() if s not in on_linux]

    # Direct3D's names have not changed since the oldest set, so the newest stands for all.
    windows_only = headers.meanings(
        {e.base for e in entries if e.platform == "windows"},
        with_typedefs(windows_headers),
        [toolkits.windows],
        WINDOWS_DEFINES,
    )
    bases = {entry.base for entry in on_linux.values()}
    meanings = {
        version: windows_only
        | headers.meanings(bases, [h for h in linux_headers if (folder / h).exists()], [folder], ())
        for version, folder in toolkits.folders.items()
    }
    return make_catalog(library, *adopt(entries, meanings))


def collect(library: Library, toolkits: Toolkits, folders: Sequence[Path]) -> Catalog:
    """`folders` hold the headers that are no part of the toolkit."""
    if library.dated:
        return toolkits.completed(read_dated(library, toolkits))
    known = toolkits.types[toolkits.version]
    return toolkits.completed(read(library, [toolkits.newest, *folders], known))
