"""A Conan 2 recipe, which builds the libraries of the checkout that it is in."""

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout
from conan.tools.files import copy


class Cudaload(ConanFile):  # type: ignore[misc]
    name = "cudaload"
    description = "Loads the NVIDIA CUDA driver at run time; link it instead of libcuda"
    license = "MIT"
    settings = ("os", "arch", "compiler", "build_type")

    @property
    def checkout(self) -> Path:
        return Path(self.recipe_folder).parents[1]

    def set_version(self) -> None:
        text = (self.checkout / "CMakeLists.txt").read_text()
        self.version = re.findall(r"project\(cudaload VERSION ([0-9.]+)", text)[0]

    def export_sources(self) -> None:
        for pattern in ("CMakeLists.txt", "LICENSE", "README.md"):
            copy(self, pattern, self.checkout, self.export_sources_folder, excludes="*/*")
        for folder in ("cmake", "docs", "include", "src"):
            copy(self, "*", self.checkout / folder, Path(self.export_sources_folder, folder))

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        for option in ("BUILD_TOOL", "BUILD_SIM", "BUILD_TRACE", "FETCH"):
            toolchain.cache_variables[f"CUDALOAD_{option}"] = False
        toolchain.generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self) -> None:
        CMake(self).install()
        copy(self, "LICENSE", self.source_folder, Path(self.package_folder, "licenses"))

    def package_info(self) -> None:
        # cudaload's own CMake package has the targets, and finds cuda.h.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = ["lib/cmake/cudaload"]
        self.cpp_info.libs = ["cudaload"]
