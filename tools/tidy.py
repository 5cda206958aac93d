"""Runs clang-tidy once on each C and C++ source, with the first build that compiles it."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
GCC_ONLY = {"-fno-gnu-unique", "-fno-keep-inline-dllexport", "-falign-loops=64"}


def mingw_flags(compiler: str) -> list[str]:
    """Clang does not find the C++ headers of Debian's MinGW by itself."""
    query = [compiler, "-print-file-name=include"]
    folder = subprocess.run(query, check=True, capture_output=True, text=True).stdout.strip()
    triple = "x86_64-w64-mingw32"
    return [f"--target={triple}", f"-isystem{folder}/c++", f"-isystem{folder}/c++/{triple}"]


def commands(builds: list[str]) -> dict[str, dict[str, object]]:
    listed = ["git", "ls-files", "*.c", "*.cpp"]
    names = subprocess.run(listed, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    ours = {str(ROOT / name) for name in names.splitlines()}
    found: dict[str, dict[str, object]] = {}
    for build in builds:
        for entry in json.loads(Path(build, "compile_commands.json").read_text()):
            if entry["file"] not in ours or entry["file"] in found:
                continue
            words = [word for word in shlex.split(entry.pop("command")) if word not in GCC_ONLY]
            extra = mingw_flags(words[0]) if "mingw" in words[0] else []
            found[entry["file"]] = entry | {"arguments": words + extra}
    # The consumer projects are built only while their tests run.
    cuda = next(
        w
        for w in Path(builds[0], "CMakeCache.txt").read_text().splitlines()
        if w.startswith("CUDALOAD_CUDA_INCLUDE_DIR:")
    )
    for file in ours - found.keys():
        if "/tests/consume/" in file:
            flags = ["c++", "-std=c++17"] if file.endswith("pp") else ["cc"]
            flags += [f"-I{ROOT}/include", "-isystem", cuda.partition("=")[2], "-c", file]
            found[file] = {"file": file, "directory": str(ROOT), "arguments": flags}
        else:
            print(f"not compiled by these builds, so not checked: {file}")
    return found


def main() -> int:
    entries = commands(sys.argv[1:])
    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps(list(entries.values())))

        def passes(file: str) -> bool:
            command = ["clang-tidy", "--quiet", "-p", database, file]
            result = subprocess.run(command, capture_output=True, text=True)
            if result.returncode != 0:
                print(result.stdout, result.stderr, flush=True)
            return result.returncode == 0

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            failed = list(pool.map(passes, entries)).count(False)
    print(f"clang-tidy: {len(entries)} files, {failed} with findings")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
