"""Fails if the latest CTest run of a build tree skipped a test without a good reason."""

import os
import sys
from ctypes.util import find_library
from pathlib import Path
from xml.etree import ElementTree


def allowed_reasons(cache: dict[str, str]) -> list[str]:
    """The messages with which a test that needs no GPU may skip, in a build with that cache."""
    no_toolkit = not cache.get("CMAKE_CUDA_COMPILER")
    rules = {
        # The toolkit is optional, and the sanitizer and cross builds never use it.
        "This example needs nvcc": no_toolkit,
        "this needs the CUDA toolkit": no_toolkit,
        # NVIDIA's real libraries, and libelf, are downloaded for one platform.
        "needs a conda client, on x86-64 Linux": bool(cache.get("CMAKE_TOOLCHAIN_FILE")),
        "This build has no libelf": bool(cache.get("CMAKE_TOOLCHAIN_FILE")),
        # These test what happens when a library is installed nowhere.
        "This machine has a driver": find_library("cuda") is not None,
        "This machine has a libnvcuvid of its own": find_library("nvcuvid") is not None,
        # These depend on the user, and on how the temporary folder is mounted.
        "Making a set-uid program needs root": True,
        "The set-uid bit has no effect here": True,
        "Changing the root needs root, or user namespaces": os.geteuid() != 0,
    }
    return [reason for reason, applies in rules.items() if applies]


def read_cache(build: Path) -> dict[str, str]:
    entries = (line.partition("=") for line in (build / "CMakeCache.txt").read_text().splitlines())
    return {name.partition(":")[0]: value for name, _, value in entries}


def squeezed(text: str) -> str:
    """Without white space, because Catch2 wraps a message wherever it likes."""
    return "".join(text.split())


def complaints(build: Path) -> list[str]:
    reasons = [squeezed(reason) for reason in allowed_reasons(read_cache(build))]
    tests = ElementTree.parse(build / "results.xml").findall("testcase")
    found = [] if tests else ["No test ran."]
    for test in tests:
        name, output = test.attrib["name"], test.findtext("system-out", "")
        # A machine with a GPU holds those tests to account with CUDALOAD_TEST_REQUIRE_GPU.
        if test.attrib["status"] in ("run", "fail") or name.startswith("gpu:"):
            continue
        if not any(reason in squeezed(output) for reason in reasons):
            found.append(f"This test may not be skipped here: {name}\n{output}")
    return found


def main() -> int:
    found = complaints(Path(sys.argv[1]))
    for complaint in found:
        print(complaint, file=sys.stderr)
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
