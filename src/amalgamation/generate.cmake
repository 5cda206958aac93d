# Writes the loader as two files, with the build files that use them. It needs no compiler:
#
#   cmake -DOUT=<folder> -P src/amalgamation/generate.cmake
cmake_minimum_required(VERSION 3.16)

if(NOT OUT)
  message(FATAL_ERROR "Name the folder to write to with -DOUT=<folder>, before -P.")
endif()
get_filename_component(OUT "${OUT}" ABSOLUTE)
get_filename_component(root "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/join.cmake")
include("${root}/src/sources.cmake")

file(STRINGS "${root}/CMakeLists.txt" project REGEX "^project")
string(REGEX MATCH "[0-9]+[.][0-9]+[.][0-9]+" version "${project}")
file(READ "${root}/LICENSE" licence)

join(c_api cudaload/cudaload.h cudaload/hooks.h)
set(in_c_api "${joined}")
join(table cudaload/table.h)
join(cxx_api cudaload/cudaload.hpp cudaload/table.hpp cudaload/hooks.hpp)
configure_file("${CMAKE_CURRENT_LIST_DIR}/cudaload.h.in" "${OUT}/cudaload.h" @ONLY)

set(joined "${in_c_api}")
join(prologue platform/one_file.hpp)
join(portable ${common} ${core} ${exporting} ${guard})

# Each part that may be compiled out starts from the headers that are there for certain.
set(in_portable "${joined}")
function(add_optional condition)
  set(joined "${in_portable}")
  join(part ${ARGN})
  set(optional "${optional}\n#ifdef ${condition}\n${part}#endif  // ${condition}\n" PARENT_SCOPE)
endfunction()
foreach(platform IN LISTS platforms)
  string(TOUPPER "CUDALOAD_PLATFORM_${platform}" condition)
  add_optional(${condition} ${common_${platform}} ${core_${platform}})
endforeach()

join(stand_in stand_ins/stand_in.hpp)
set(in_portable "${joined}")
set(optional "${stand_in}${optional}")
foreach(name IN LISTS stand_ins)
  string(TOUPPER "CUDALOAD_WITH_${name}" condition)
  add_optional(${condition} stand_ins/generated/${name}.cpp)
  # Their private names are the same.
  string(REPLACE "namespace cudaload::stand_ins {\nusing"
         "namespace cudaload::stand_ins::for_${name} {\nusing" optional "${optional}")
endforeach()

# What the system's headers declare is not ours to hide.
string(REGEX REPLACE "((#include <[^\n]*\n+)+)" "CUDALOAD_END_OWN_CODE\n\\1CUDALOAD_BEGIN_OWN_CODE\n"
       sources "${portable}${optional}")
configure_file("${CMAKE_CURRENT_LIST_DIR}/cudaload.cpp.in" "${OUT}/cudaload.cpp" @ONLY)

foreach(file meson.build meson_options.txt BUILD.bazel MODULE.bazel)
  # Bazel's labels have an @ of their own, which configure_file would take for a variable's.
  file(READ "${CMAKE_CURRENT_LIST_DIR}/${file}.in" text)
  string(REPLACE "@version@" "${version}" text "${text}")
  file(WRITE "${OUT}/${file}" "${text}")
endforeach()
file(WRITE "${OUT}/WORKSPACE" "# For Bazel without modules.\n")
