# What the tests of packages share, beyond what all consumer tests do.
include(${CMAKE_CURRENT_LIST_DIR}/../common.cmake)

set(packages "${CMAKE_CURRENT_LIST_DIR}")
set(ENV{PATH} "$ENV{PATH}:${TOOLS}/zig/bin")
set(ENV{ZIG_GLOBAL_CACHE_DIR} "${TOOLS}/zig-cache")
set(ENV{ZIG_LOCAL_CACHE_DIR} "${TOOLS}/zig-cache")

# Builds the programs `driverless` and `three` from the two files.
function(build_with_zig target)
  install_and_move()
  set(zig zig c++ -target ${target} -O0 -g0)
  run(${zig} -std=c++17 ${strict} ${with_stand_ins} -c "${two_files}/cudaload.cpp" -o cudaload.o)
  copy_for_two_files("${packages}/driverless.c")
  run(${zig} "-I${two_files}" driverless.c cudaload.o -o driverless)
  run(${zig} "${here}/three_libraries.c" cudaload.o -o three)
endfunction()

# The file has the licence of each of the dependencies that are named.
function(expect_notices file)
  set(in_CLI11 "University of Cincinnati.*Redistribution and use")
  set(in_fmt "Victor Zverovich.*Permission is hereby granted")
  set(in_nlohmann_json "Niels Lohmann.*Permission is hereby granted")
  set(in_zstd "Meta Platforms.*Redistribution and use")
  set(in_lz4 "Yann Collet.*Redistribution and use")
  set(in_libelf "Red Hat.*elfutils 0[.][0-9]+.*GNU LESSER GENERAL PUBLIC.*GNU GENERAL PUBLIC LICENSE")
  foreach(name IN LISTS ARGN)
    expect("${in_${name}}" sed -n "/^======== ${name}, /,/^======== /p" "${file}")
  endforeach()
endfunction()
