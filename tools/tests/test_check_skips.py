"""Runs the guard on what CTest really writes."""

import subprocess
import sys
from pathlib import Path

import pytest

import check_skips

DOWNLOAD = "It needs a conda client,\n  on x86-64 Linux"


def guard(build: Path, name: str, reason: str, cache: str = "", status: int = 4) -> int:
    (build / "CMakeCache.txt").write_text(cache)
    (build / "CTestTestfile.cmake").write_text(
        f'add_test([[{name}]] sh -c [[echo "$0"; exit {status}]] [[{reason}]])\n'
        f"set_tests_properties([[{name}]] PROPERTIES SKIP_RETURN_CODE 4)\n"
    )
    subprocess.run(["ctest", "--output-junit", "results.xml"], cwd=build, check=True)
    return subprocess.run([sys.executable, check_skips.__file__, build]).returncode


@pytest.mark.parametrize("label", ["abi", "loader", "raii", "sim", "video", "a_new_label"])
def test_a_skip_for_an_unlisted_reason_fails_under_any_label(tmp_path: Path, label: str) -> None:
    assert guard(tmp_path, f"{label}:case", "It broke") == 1
    assert guard(tmp_path, f"{label}:case", "It works", status=0) == 0


def test_only_a_gpu_test_may_skip_for_lack_of_a_gpu(tmp_path: Path) -> None:
    assert guard(tmp_path, "gpu:case", "This test needs a GPU") == 0
    assert guard(tmp_path, "raii:case", "This test needs a GPU") == 1


def test_a_reason_counts_only_in_a_build_that_it_fits(tmp_path: Path) -> None:
    assert guard(tmp_path, "loader:case", DOWNLOAD, "CMAKE_TOOLCHAIN_FILE:FILEPATH=arm") == 0
    assert guard(tmp_path, "loader:case", DOWNLOAD, "CMAKE_TOOLCHAIN_FILE:FILEPATH=") == 1
    nvcc = "This example needs nvcc"
    assert guard(tmp_path, "loader:case", nvcc) == 0
    assert guard(tmp_path, "loader:case", nvcc, "CMAKE_CUDA_COMPILER:FILEPATH=/bin/nvcc") == 1


def test_a_run_of_no_tests_fails(tmp_path: Path) -> None:
    (tmp_path / "CMakeCache.txt").touch()
    (tmp_path / "results.xml").write_text("<testsuite/>")
    assert check_skips.complaints(tmp_path) == ["No test ran."]
