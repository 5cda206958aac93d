# Optimizing the tests themselves would double the time that they take to build.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-O0>)

cudaload_require(Catch2)
include(cmake/BuildTime.cmake)
include(cmake/Downloads.cmake)

set(system posix)
if(WIN32)
  set(system windows)
else()
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " test_emulator)
endif()
add_library(test_support STATIC support/files.cpp support/hardware.cpp support/main.cpp
            support/process.cpp support/switches.cpp support/${system}/libraries.cpp
            support/${system}/spawn.cpp ${PROJECT_SOURCE_DIR}/src/support/values.cpp)
target_include_directories(test_support PUBLIC . ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_support PUBLIC Catch2::Catch2 ${CMAKE_DL_LIBS})
configure_file(support/build_facts.hpp.in support/build_facts.hpp @ONLY)

if(NOT WIN32)
  add_executable(can_open support/can_open.c)
  target_link_libraries(can_open PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(test_support can_open)
endif()

# Catch2's headers are most of what a test costs to compile.
target_precompile_headers(test_support PRIVATE <catch2/catch_test_macros.hpp>
  <catch2/generators/catch_generators.hpp> <catch2/matchers/catch_matchers_string.hpp>
  <algorithm> <filesystem> <map> <random> <string> <thread> <vector>)

find_file(CUDALOAD_CATCH_MODULE Catch.cmake REQUIRED NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
          PATHS "${Catch2_DIR}" "${Catch2_SOURCE_DIR}/extras")
include("${CUDALOAD_CATCH_MODULE}")

# Builds a Catch2 program. Its cases get the label, except that those tagged [gpu] or [gpu_fault]
# get that one. With SERIAL, no other test runs beside one of them.
function(cudaload_test target label)
  cmake_parse_arguments(PARSE_ARGV 2 arg "SERIAL" "" "SOURCES;LIBRARIES")
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE test_support ${arg_LIBRARIES})
  target_precompile_headers(${target} REUSE_FROM test_support)
  set(common SKIP_RETURN_CODE 4 RUN_SERIAL ${arg_SERIAL})
  catch_discover_tests(${target} TEST_SPEC "~[gpu]" TEST_PREFIX "${label}:"
                       PROPERTIES LABELS ${label} ${common})
  # One at a time, because they share the GPU.
  foreach(tag gpu gpu_fault)
    catch_discover_tests(${target} TEST_SPEC "[${tag}]" TEST_PREFIX "${tag}:"
                         PROPERTIES LABELS ${tag} RESOURCE_LOCK gpu ${common})
  endforeach()
endfunction()

# Builds a stand-in for one of NVIDIA's libraries, or a plugin, for test::fake(name) to find.
function(cudaload_fake name)
  add_library(${name} MODULE ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE cudaload_headers)
  # Like the real driver, a fake is called through pointers of other types than its own.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-fno-sanitize=function>)
  set_target_properties(${name} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes WINDOWS_EXPORT_ALL_SYMBOLS ON)
endfunction()

add_subdirectory(harness)
add_subdirectory(abi)
add_subdirectory(loader)
add_subdirectory(linking)
add_subdirectory(made_up)
add_subdirectory(stand_ins)
# Before the tests labelled gpu_fault, which can leave OpenGL unable to draw.
add_subdirectory(video)

if(TARGET cudaload_sim)
  add_subdirectory(sim)
  add_subdirectory(raii)
  add_subdirectory(fmt)
  if(TARGET cudaload_trace)
    add_subdirectory(trace)
  endif()
endif()
add_subdirectory(manual)
add_subdirectory(consume)
