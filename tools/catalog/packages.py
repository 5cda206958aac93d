"""Downloads the header packages that header-sets.txt and releases.txt pin."""

import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

LINUX_WHEELS = ("manylinux1_x86_64", "manylinux2010_x86_64", "manylinux2014_x86_64")
WINDOWS_WHEELS = ("win_amd64",)


@dataclass(frozen=True)
class HeaderSet:
    name: str
    packages: tuple[str, ...]
    library: str = ""  # Empty for the driver's headers.

    @property
    def version(self) -> int:
        major, minor = self.name.split(".")
        return int(major) * 1000 + int(minor) * 10


def rows_of(file: str) -> list[list[str]]:
    lines = (Path(__file__).parents[1] / file).read_text().splitlines()
    return [line.split() for line in lines if line.strip() and not line.startswith("#")]


def header_sets() -> list[HeaderSet]:
    return [HeaderSet(row[0], tuple(row[1:])) for row in rows_of("header-sets.txt")]


def releases(library: str) -> list[HeaderSet]:
    rows = (row for row in rows_of("releases.txt") if row[0] == library)
    return [HeaderSet(row[1], tuple(row[2:]), library) for row in rows]


def fetch(headers: HeaderSet, cache: Path, windows: bool = False) -> Path:
    """Returns the folder in `cache` that holds the set's headers, downloading them once."""
    if headers.library:
        cache = cache.with_name(f"{headers.library}-{cache.name}")
    folder = cache / (headers.name + ("-windows" if windows else ""))
    if folder.is_dir():
        return folder
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        platforms = [f"--platform={p}" for p in (WINDOWS_WHEELS if windows else LINUX_WHEELS)]
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        subprocess.run([*download, *platforms, "--dest", scratch, *headers.packages], check=True)
        unpacked = Path(scratch) / "include"
        unpacked.mkdir()
        start = headers.library or "cuda"
        for wheel in Path(scratch).glob("*.whl"):
            with zipfile.ZipFile(wheel) as archive:
                for member in map(Path, archive.namelist()):
                    if member.parent.name == "include" and member.name.lower().startswith(start):
                        (unpacked / member.name).write_bytes(archive.read(member.as_posix()))
        unpacked.rename(folder)
    return folder


def fetch_all(sets: Sequence[HeaderSet], cache: Path) -> dict[int, Path]:
    """Each set's folder, by version. Several are downloaded at once."""
    with ThreadPoolExecutor(4) as pool:
        return dict(pool.map(lambda each: (each.version, fetch(each, cache)), sets))


if __name__ == "__main__":
    fetch_all(header_sets() + releases("nvml"), Path(sys.argv[1]))
    fetch(header_sets()[-1], Path(sys.argv[1]), windows=True)
