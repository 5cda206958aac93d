# Compiles the manual's C, C++ and CUDA snippets, straight from its pages. A file in contexts/ has
# what a page's fragments need around them, and a line `#snippet WORDS` where the one fence that
# contains those words goes. The compiler's messages name the page and its line.
if(CMAKE_CROSSCOMPILING OR CUDALOAD_SANITIZE OR WIN32)
  return()
endif()

# A snippet ends before it uses what it has made. Some compilers only warn of invalid C.
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wno-unused;-Wno-unused-parameter;-pedantic-errors>")

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(covered "")

# Compiles contexts/<name>.in with snippets of the page. If one of the targets in NEEDS is missing, a
# test is skipped in its place, for want of what WHICH_IS names.
function(snippets page name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "WHICH_IS" "NEEDS;SOURCES")
  set(context ${here}/contexts/${name}.in)
  set(covered ${covered} ${page} ${context} PARENT_SCOPE)
  foreach(library IN LISTS arg_NEEDS)
    if(NOT TARGET ${library})
      set(test "manual:The snippets of ${page} compile in ${name}")
      add_test(NAME ${test} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: this needs ${arg_WHICH_IS}")
      set_tests_properties(${test} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped: ")
      return()
    endif()
  endforeach()

  add_custom_command(OUTPUT ${name} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DPAGE=${PROJECT_SOURCE_DIR}/${page} -DCONTEXT=${context} -DOUT=${name}
            -P ${here}/assemble.cmake
    DEPENDS ${PROJECT_SOURCE_DIR}/${page} ${context} assemble.cmake fences.cmake)
  string(MAKE_C_IDENTIFIER manual_${name} target)
  add_library(${target} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name} ${arg_SOURCES})
  target_include_directories(${target} PRIVATE stubs)
  target_link_libraries(${target} PRIVATE ${arg_NEEDS} cudaload_headers)
  add_dependencies(manual ${target})
endfunction()

# Builds only the snippets.
add_custom_target(manual)

file(GLOB_RECURSE headers ${PROJECT_SOURCE_DIR}/include/* ${PROJECT_SOURCE_DIR}/src/amalgamation/*)
add_custom_command(OUTPUT cudaload.h DEPENDS ${headers} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUT=. -P ${PROJECT_SOURCE_DIR}/src/amalgamation/generate.cmake)

# What some snippets need beyond the public headers.
add_library(manual_lantern INTERFACE)
target_include_directories(manual_lantern INTERFACE ../made_up ${PROJECT_SOURCE_DIR}/src)
# Nothing is linked, so the snippets need not compile fmt's implementation.
cudaload_require(fmt)
add_library(manual_fmt INTERFACE)
target_include_directories(manual_fmt SYSTEM INTERFACE
  $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
if(CUDALOAD_HAS_TOOLKIT)
  add_library(manual_nvcc INTERFACE)
endif()

set(toolkit NEEDS manual_nvcc WHICH_IS "the CUDA toolkit")
set(stand_ins NEEDS newest_headers WHICH_IS "the headers of NVML and NVRTC, which pip downloads")

snippets(README.md readme.cpp)
snippets(docs/architecture.md architecture.cpp NEEDS manual_lantern)
snippets(docs/graphics.md graphics.cpp)
snippets(docs/installing.md installing.c)
snippets(docs/installing.md installing.cpp SOURCES ${CMAKE_CURRENT_BINARY_DIR}/cudaload.h)
snippets(docs/kernels.md kernels.cu ${toolkit})
snippets(docs/libraries.md libraries.c)
snippets(docs/libraries.md libraries.cpp)
snippets(docs/libraries.md libraries_stand_ins.c ${stand_ins})
snippets(docs/libraries.md libraries_stand_ins.cpp ${stand_ins})
snippets(docs/loading.md loading.c)
snippets(docs/loading.md loading.cpp)
snippets(docs/raii.md raii.cpp)
snippets(docs/raii.md raii_abort.cu ${toolkit})
snippets(docs/raii.md raii_fmt.cpp NEEDS manual_fmt)
snippets(docs/streams.md streams.cpp)
snippets(docs/switching.md switching_after.cpp)
snippets(docs/switching.md switching_before.cpp)
snippets(docs/testing.md testing.cpp NEEDS Catch2::Catch2)
snippets(docs/tracing.md tracing.c)
snippets(docs/tracing.md tracing.cpp)
snippets(docs/troubleshooting.md troubleshooting.cpp)
snippets(docs/versions.md versions.cpp)
snippets(docs/video.md video.cpp NEEDS cudaload::video_source cudaload_video_headers
         WHICH_IS "libavformat and ffnvcodec's headers")
snippets(docs/video.md video_status.cpp)

add_test(NAME "manual:Every snippet is compiled"
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DCOVERED=${covered}" -P ${here}/coverage.cmake)
add_test(NAME "manual:A snippet that nothing compiles is reported, with its line"
  COMMAND ${CMAKE_COMMAND} -DROOT=${here}/uncovered -P ${here}/coverage.cmake)
set_tests_properties("manual:A snippet that nothing compiles is reported, with its line" PROPERTIES
  PASS_REGULAR_EXPRESSION "Error.*md:7\n[^\n]*md:12\n[^\n]*md:16\n\n")
get_property(all DIRECTORY PROPERTY TESTS)
set_tests_properties(${all} PROPERTIES LABELS manual)
