"""Regenerates the catalogs, or checks that the checked-in ones are current."""

import argparse
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from . import emit_library, emit_shared, emit_trace, headers, packages
from .collect import Toolkits, collect
from .emit_table import released_members, table
from .libraries import LIBRARIES, Library
from .model import Catalog, CatalogError, Entry, table_order
from .releases import read_releases

ROOT = Path(__file__).resolve().parents[2]

Files = dict[str, list[str]]


def sources(catalog: Catalog, members: Sequence[Entry]) -> Files:
    return {f"src/{name}": lines for name, lines in emit_library.files(catalog, members).items()}


def separate(library: Library, cache: Path) -> tuple[Catalog, Files]:
    folders = packages.fetch_all(packages.releases(library.name), cache)
    catalog = read_releases(library, folders)
    table_file = f"include/cudaload/generated/{library.name}_table.h"
    # A stand-in may be of another release than the core, so its slots keep their places too.
    members = table_order([catalog], released_members(ROOT / table_file))
    catalog = replace(catalog, entries=members)
    header = library.headers[0]
    codes = headers.result_codes(folders[max(folders)], header, library.result)
    return catalog, sources(catalog, members) | {
        table_file: list(table(f"cudaload_{library.name}_table", header, members, [catalog])),
        f"src/catalogs/generated/{library.name}_results.inc": emit_shared.results(codes),
    }


def generate(cache: Path, ffnvcodec: Path) -> Files:
    toolkits = Toolkits.fetch(cache)
    catalogs = [collect(each, toolkits, [ffnvcodec]) for each in LIBRARIES if not each.separate]
    members = table_order(catalogs, released_members(ROOT / emit_shared.TABLE_FILE))
    files: Files = {}
    for catalog in catalogs:
        files |= sources(catalog, members)
    for library in LIBRARIES:
        if library.separate:
            catalog, own_files = separate(library, cache)
            catalogs.append(catalog)
            files |= own_files
    print(f"{sum(len(each.entries) for each in catalogs)} symbols, up to CUDA {toolkits.version}")
    files |= emit_trace.files(catalogs, toolkits.newest)
    return files | emit_shared.files(catalogs, members, toolkits)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m catalog", description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare instead of writing")
    parser.add_argument(
        "--cache", type=Path, default=ROOT / "build/deps/headers", help="where downloads are kept"
    )
    parser.add_argument(
        "--ffnvcodec", type=Path, default="/usr/include/ffnvcodec", help="the video headers' folder"
    )
    arguments = parser.parse_args()

    try:
        files = generate(arguments.cache, arguments.ffnvcodec)
    except (CatalogError, OSError, subprocess.CalledProcessError) as error:
        print(f"catalog: {error}", file=sys.stderr)
        return 2

    stale = False
    for name, lines in files.items():
        path, text = ROOT / name, emit_library.text(lines)
        if not arguments.check:
            path.write_text(text)
        elif not path.exists() or path.read_text() != text:
            print(f"catalog: {name} is out of date", file=sys.stderr)
            stale = True
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
