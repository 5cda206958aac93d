# What the tests of packages share, beyond what all consumer tests do.
include(${CMAKE_CURRENT_LIST_DIR}/../common.cmake)

set(packages "${CMAKE_CURRENT_LIST_DIR}")
set(ENV{PATH} "$ENV{PATH}:${TOOLS}/zig/bin")
set(ENV{ZIG_GLOBAL_CACHE_DIR} "${TOOLS}/zig-cache")
set(ENV{ZIG_LOCAL_CACHE_DIR} "${TOOLS}/zig-cache")

# Unpacks the release's archive, and sets `prefix` and `two_files`.
macro(unpack_release)
  file(GLOB archive "${RELEASE}/*.tar.gz")
  file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${work}/release")
  file(GLOB prefix "${work}/release/*")
  set(two_files "${prefix}/share/cudaload/amalgamation")
endmacro()

# Builds the programs `driverless` and `three` from the two files.
function(build_with_zig target)
  unpack_release()
  set(zig zig c++ -target ${target} -O0 -g0)
  run(${zig} -std=c++17 ${strict} ${with_stand_ins} -c "${two_files}/cudaload.cpp" -o cudaload.o)
  copy_for_two_files("${packages}/driverless.c")
  run(${zig} "-I${two_files}" driverless.c cudaload.o -o driverless)
  run(${zig} "${here}/three_libraries.c" cudaload.o -o three)
endfunction()

function(expect_no_libraries)
  expect("^nvml 12, nvrtc 11 0.0, nvjitlink 6\n$" ${CMAKE_COMMAND} -E env CUDALOAD_NVML=none
         CUDALOAD_NVRTC=none CUDALOAD_NVJITLINK=none ${ARGN})
endfunction()
