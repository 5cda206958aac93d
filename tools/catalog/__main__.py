"""Regenerates the catalog, or checks that the checked-in one is current."""

import argparse
import subprocess
import sys
from pathlib import Path

from . import emit
from .collect import collect
from .model import CatalogError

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
        released = emit.released_symbols((ROOT / emit.ENTRIES_FILE).read_text())
        catalog = collect(arguments.cache, arguments.ffnvcodec, released)
    except (CatalogError, OSError, subprocess.CalledProcessError) as error:
        print(f"catalog: {error}", file=sys.stderr)
        return 2

    stale = False
    for name, text in emit.files(catalog).items():
        path = ROOT / name
        if not arguments.check:
            path.write_text(text)
        elif path.read_text() != text:
            print(f"catalog: {name} is out of date", file=sys.stderr)
            stale = True
    print(f"{len(catalog.entries)} symbols, up to CUDA {catalog.version}")
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
