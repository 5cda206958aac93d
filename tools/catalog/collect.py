"""Assembles the catalog from every pinned header set."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from clang.cindex import CursorKind

from . import headers, packages
from .model import Alias, Entry, adopt, keep_order, pair_with_typedefs

COMMON_HEADERS = ("cuda", "cudaProfiler", "cudaGL")
LINUX_HEADERS = (*COMMON_HEADERS, "cudaEGL", "cudaVDPAU")
WINDOWS_HEADERS = (*COMMON_HEADERS, "cudaD3D9", "cudaD3D10", "cudaD3D11")
WINDOWS_DEFINES = ("_WIN32", "_WIN64", "__stdcall=")


@dataclass(frozen=True)
class Catalog:
    version: int
    entries: list[Entry]
    aliases: list[Alias]
    results: dict[str, int]
    macros: list[str]
    typed_from: dict[str, int]  # The oldest cuda.h with a symbol's types, unless all have them.


def typedef_headers(names: Sequence[str]) -> list[str]:
    return [f"{name}Typedefs.h" for name in names]


def driver_entries(
    folder: Path, names: Sequence[str], defines: Sequence[str], known: Collection[str]
) -> list[Entry]:
    source = headers.including(typedef_headers(names))
    cursors = headers.parse(source, [folder], [*defines, "__CUDA_API_VERSION_INTERNAL"])
    return pair_with_typedefs(
        headers.functions(cursors, CursorKind.FUNCTION_DECL, r"(cu\w+)", known),
        headers.functions(cursors, CursorKind.TYPEDEF_DECL, r"PFN_(cu\w+)", known),
    )


def video_entries(folders: Sequence[Path], known: Collection[str]) -> list[Entry]:
    source = headers.including(["cuda.h", "dynlink_nvcuvid.h", "nvEncodeAPI.h"])
    cursors = headers.parse(source, folders, ["__CUVID_INTERNAL"])
    decode = headers.functions(cursors, CursorKind.TYPEDEF_DECL, r"t(cuvid\w+)", known)
    encode = headers.functions(cursors, CursorKind.FUNCTION_DECL, r"(NvEncodeAPI\w+)", known)
    return [
        Entry(f.name, f.name, 0, "plain", replace(f, header=header), library=library)
        for library, header, found in (
            ("video_decode", "nvcuvid", decode),
            ("video_encode", "nvEncodeAPI", encode),
        )
        for f in found
    ]


def oldest_with_types(entry: Entry, types: dict[int, set[str]]) -> int:
    spelled = " ".join(parameter.spelling for parameter in entry.function.parameters)
    needed = set(re.findall(r"\w+", spelled)) & types[max(types)]
    lacking = [version for version, names in types.items() if not needed <= names]
    return min(version for version in types if version > max(lacking)) if lacking else 0


def collect(cache: Path, video_headers: Path, released: Sequence[str]) -> Catalog:
    sets = packages.header_sets()
    folders = {each.version: packages.fetch(each, cache) for each in sets}
    newest = folders[sets[-1].version]
    windows = packages.fetch(sets[-1], cache, windows=True)
    types = {version: headers.type_names(folder) for version, folder in folders.items()}
    known = types[sets[-1].version]

    on_linux = {e.symbol: e for e in driver_entries(newest, LINUX_HEADERS, (), known)}
    on_windows = {
        e.symbol: e for e in driver_entries(windows, WINDOWS_HEADERS, WINDOWS_DEFINES, known)
    }
    entries = [e if s in on_windows else replace(e, platform="elf") for s, e in on_linux.items()]
    entries += [replace(e, platform="windows") for s, e in on_windows.items() if s not in on_linux]

    # Direct3D's names have not changed since the oldest set, so the newest stands for all.
    direct3d = headers.meanings(
        {e.base for e in entries if e.platform == "windows"},
        typedef_headers(WINDOWS_HEADERS),
        [windows],
        WINDOWS_DEFINES,
    )
    bases = {entry.base for entry in on_linux.values()}
    renaming = ["cuda.h", "cudaGL.h", "cudaEGL.h", "cudaVDPAU.h"]
    meanings = {
        v: direct3d | headers.meanings(bases, renaming, [f], ()) for v, f in folders.items()
    }
    entries, aliases = adopt(entries, meanings)

    video = video_entries([newest, video_headers], known)
    aliases += [Alias(e.base.removesuffix("64"), 0, e.base) for e in video if e.base.endswith("64")]
    entries = keep_order(entries + video, released)

    macros = {alias.base for alias in aliases}.union(
        *map(headers.macro_names, [windows, *folders.values()])
    )
    return Catalog(
        version=sets[-1].version,
        entries=entries,
        aliases=sorted(aliases, key=lambda alias: (alias.base, alias.adopted)),
        results=headers.result_codes(newest),
        macros=sorted(macros & {entry.symbol for entry in entries}),
        typed_from={entry.symbol: oldest_with_types(entry, types) for entry in entries},
    )
