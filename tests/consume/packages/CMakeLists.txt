# The ways in that need other tools, or a build of their own. This is a project by itself, which
# .ci/packages configures once it has the tools and a release. Each test is a CMake script.
cmake_minimum_required(VERSION 3.25)
project(packages C CXX)
enable_testing()

foreach(variable RELEASE TOOLS CUDA_HEADERS)
  if(NOT IS_DIRECTORY "${${variable}}")
    message(FATAL_ERROR "${variable} has to be a folder. Run these tests with .ci/packages.")
  endif()
endforeach()
get_filename_component(source ../../.. ABSOLUTE)
add_library(small_driver MODULE ${source}/tests/fakes/small_driver.cpp)

function(package_test script label name)
  add_test(NAME "${label}:${name}" COMMAND ${CMAKE_COMMAND}
    -DSOURCE=${source} -DLIBDIR=lib -DCC=${CMAKE_C_COMPILER} -DCXX=${CMAKE_CXX_COMPILER}
    -DDRIVER=$<TARGET_FILE:small_driver> -DRELEASE=${RELEASE} -DTOOLS=${TOOLS} -DDEPS=${TOOLS}
    -DCUDA_HEADERS=${CUDA_HEADERS} ${ARGN} -P ${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake)
  set_tests_properties("${label}:${name}" PROPERTIES
    LABELS ${label} FAIL_REGULAR_EXPRESSION "Skipped: " TIMEOUT 1800)
endfunction()

# The slowest come first, so that both cores stay busy.
package_test(musl quick "The two files build for musl, and say there why there is no driver")
package_test(macos quick "The two files compile and link for macOS")
package_test(old_cmake quick "find_package and add_subdirectory work with CMake 3.16")
package_test(bazel quick "The two files are a Bazel library, with modules and without")
package_test(mingw quick "The two files build with one command for Windows")
package_test(meson quick "The two files, made from a git clone, are a Meson subproject")
package_test(wheel quick "The wheel gives the tools, the simulator and the CMake package")
package_test(archive quick "The release's archive needs only glibc 2.17, and has its licences")
package_test(../link_names quick "The release's link names serve each linker")
package_test(../pkg_config quick "The release works through pkg-config")
package_test(../cuew quick "The release fails a link that still has cuew.c")
package_test(../patchelf quick "patchelf switches a program to the release")
package_test(../ctypes quick "Python's ctypes works on the release")
package_test(versions quick "The recipes for vcpkg and conda have the release's version")

package_test(conda slow "The conda recipe builds, and passes its tests")
package_test(vcpkg slow "The vcpkg port serves a CMake project")
package_test(conan slow "The Conan recipe serves a CMake project")
package_test(zig slow "CMake builds the libraries for musl" -DZIG_TARGET=x86_64-linux-musl)
package_test(zig slow "CMake builds the libraries for macOS" -DZIG_TARGET=aarch64-macos)
