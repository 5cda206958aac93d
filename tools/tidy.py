"""Runs clang-tidy once on each C and C++ source, with the first build that compiles it."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# From release 21 on, the checks do not walk system headers, which halves their time.
CLANG_TIDY = ["clang-tidy-22", "--quiet", "--experimental-custom-checks"]
BUILDS = [ROOT / "build/tidy", ROOT / "build/tidy-windows"]
# The consumer projects are built only while their tests run, and the other only with a sanitizer.
WITHOUT_BUILD = ("/tests/consume/", "/sanitizer_options.cpp")
GCC_ONLY = {"-fno-gnu-unique", "-fno-keep-inline-dllexport", "-falign-loops=64"}


def mingw_flags(compiler: str) -> list[str]:
    """Clang does not find the C++ headers of Debian's MinGW by itself."""
    query = [compiler, "-print-file-name=include"]
    folder = subprocess.run(query, check=True, capture_output=True, text=True).stdout.strip()
    triple = "x86_64-w64-mingw32"
    return [f"--target={triple}", f"-isystem{folder}/c++", f"-isystem{folder}/c++/{triple}"]


def tracked_sources() -> set[str]:
    listed = ["git", "ls-files", "*.c", "*.cpp"]
    names = subprocess.run(listed, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    return {str(ROOT / name) for name in names.splitlines()}


def commands(ours: set[str], builds: list[Path]) -> dict[str, dict[str, object]]:
    found: dict[str, dict[str, object]] = {}
    for build in builds:
        for entry in json.loads(Path(build, "compile_commands.json").read_text()):
            if entry["file"] not in ours or entry["file"] in found:
                continue
            words = [word for word in shlex.split(entry.pop("command")) if word not in GCC_ONLY]
            extra = mingw_flags(words[0]) if "mingw" in words[0] else []
            found[entry["file"]] = entry | {"arguments": words + extra}
    cuda = next(
        w
        for w in Path(builds[0], "CMakeCache.txt").read_text().splitlines()
        if w.startswith("CUDALOAD_CUDA_INCLUDE_DIR:")
    )
    for file in ours - found.keys():
        if any(part in file for part in WITHOUT_BUILD):
            flags = ["c++", "-std=c++17"] if file.endswith("pp") else ["cc"]
            flags += [f"-I{ROOT}/include", "-isystem", cuda.partition("=")[2], "-c", file]
            found[file] = {"file": file, "directory": str(ROOT), "arguments": flags}
        else:
            print(f"not compiled by these builds, so not checked: {file}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="by default, every source in git")
    parser.add_argument(
        "--build", action="append", type=Path, help="in place of those of `.ci/run prepare_tidy`"
    )
    arguments = parser.parse_args()
    builds = arguments.build or BUILDS
    for build in builds:
        if not (build / "compile_commands.json").exists():
            parser.error(f"{build} has no compile_commands.json. Run `.ci/run prepare_tidy`.")
    named = {str(file.resolve()) for file in arguments.files}
    entries = commands(named or tracked_sources(), builds)
    if named - entries.keys():
        parser.error("name only sources that are compiled; a header is checked with those")

    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps(list(entries.values())))

        def passes(file: str) -> bool:
            command = [*CLANG_TIDY, "-p", database, file]
            result = subprocess.run(command, capture_output=True, text=True)
            if result.returncode != 0:
                print(result.stdout, result.stderr, flush=True)
            return result.returncode == 0

        # The tests' files are quick. With them last, no core waits for another at the end.
        files = sorted(entries, key=lambda file: Path(file).is_relative_to(ROOT / "tests"))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            failed = list(pool.map(passes, files)).count(False)
    print(f"clang-tidy: {len(entries)} files, {failed} with findings")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
