"""Regenerates the catalogs, or checks that the checked-in ones are current."""

import argparse
import subprocess
import sys
from pathlib import Path

from . import emit_library, emit_shared, emit_trace
from .collect import Toolkits, collect
from .libraries import LIBRARIES
from .model import CatalogError, table_order

ROOT = Path(__file__).resolve().parents[2]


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
        toolkits = Toolkits.fetch(arguments.cache)
        catalogs = [collect(library, toolkits, [arguments.ffnvcodec]) for library in LIBRARIES]
        released = emit_shared.released_members((ROOT / emit_shared.TABLE_FILE).read_text())
        members = table_order(catalogs, released)
        traced = emit_trace.files(catalogs, toolkits.newest)
    except (CatalogError, OSError, subprocess.CalledProcessError) as error:
        print(f"catalog: {error}", file=sys.stderr)
        return 2

    files = emit_shared.files(catalogs, members, toolkits) | traced
    for catalog in catalogs:
        files |= {f"src/{n}": lines for n, lines in emit_library.files(catalog, members).items()}
    stale = False
    for name, lines in files.items():
        path, text = ROOT / name, emit_library.text(lines)
        if not arguments.check:
            path.write_text(text)
        elif not path.exists() or path.read_text() != text:
            print(f"catalog: {name} is out of date", file=sys.stderr)
            stale = True
    print(f"{len(members)} symbols, up to CUDA {toolkits.version}")
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
