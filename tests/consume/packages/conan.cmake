include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

clone_sources(clone)
set(ENV{CONAN_HOME} "${work}/conan")
set(conan "${TOOLS}/conan/bin/conan")
set(options --no-remote --settings build_type=Debug)
run(${conan} profile detect)
run(${conan} create ${options} clone/packaging/conan)
run(${conan} install ${options} "--requires=cudaload/[>=1]" --generator CMakeToolchain --output-folder found)
build_project(project --toolchain "${work}/found/conan_toolchain.cmake" -DCMAKE_BUILD_TYPE=Debug
              "-DCUDALOAD_CUDA_INCLUDE_DIR=${CUDA_HEADERS}")
expect_project_works()
finish()
