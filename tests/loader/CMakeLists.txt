cudaload_require(nlohmann_json)
find_package(Threads REQUIRED)
set(fakes ${PROJECT_SOURCE_DIR}/tests/fakes)

cudaload_fake(recording_driver ${fakes}/recording_driver.cpp)
cudaload_fake(small_driver ${fakes}/small_driver.cpp)
cudaload_fake(stub_driver ${fakes}/small_driver.cpp)
target_compile_definitions(stub_driver PRIVATE FAKE_STUB)
# Racing threads load it again and again, under a lock that ThreadSanitizer cannot see.
if(CUDALOAD_SANITIZE MATCHES thread)
  target_compile_options(stub_driver PRIVATE -fno-sanitize=thread)
endif()
add_library(fake_dependency SHARED ${fakes}/dependency.c)
set_target_properties(fake_dependency PROPERTIES PREFIX lib WINDOWS_EXPORT_ALL_SYMBOLS ON
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes)
cudaload_fake(dependent_driver ${fakes}/small_driver.cpp)
target_compile_definitions(dependent_driver PRIVATE FAKE_DEPENDENCY)
target_link_libraries(dependent_driver PRIVATE fake_dependency)
set_target_properties(dependent_driver PROPERTIES SKIP_BUILD_RPATH ON)

set(library_shared cudaload::cudaload)
set(library_static cudaload::static)
foreach(kind shared static)
  cudaload_fake(${kind}_plugin ${fakes}/plugin.cpp)
  add_executable(outside_main_${kind} programs/outside_main.cpp)
  foreach(target ${kind}_plugin outside_main_${kind})
    target_link_libraries(${target} PRIVATE ${library_${kind}} Threads::Threads)
  endforeach()
endforeach()

add_executable(drop_in_per_thread ${PROJECT_SOURCE_DIR}/examples/drop_in.c)
target_compile_definitions(drop_in_per_thread PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
target_link_libraries(drop_in_per_thread PRIVATE cudaload::static)

set(released ${PROJECT_SOURCE_DIR}/tests/abi/table.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${released})
file(STRINGS ${released} members)
list(JOIN members "\",\n\"" members)
file(CONFIGURE OUTPUT table_members.inc CONTENT "\"${members}\"\n")

# These use only the public interface, and run on both kinds of library.
add_library(public_tests OBJECT api_test.cpp c_api.c explain_test.cpp forwarders_test.cpp per_thread.cpp threads_test.cpp)
target_include_directories(public_tests PUBLIC ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(public_tests PUBLIC test_support cudaload_headers Threads::Threads)
set_source_files_properties(c_api.c PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
target_precompile_headers(public_tests REUSE_FROM test_support)

set(static_sources diagnosis_test.cpp examples_test.cpp image_test.cpp needs_test.cpp tool_test.cpp)
set_source_files_properties(needs_test.cpp PROPERTIES
  COMPILE_DEFINITIONS HAS_LIBELF=$<TARGET_EXISTS:cudaload_libelf>)
set(shared_sources "")
# These call the variants that CUDA 13 selects.
if(CUDALOAD_CUDA_VERSION GREATER_EQUAL 13000)
  list(APPEND shared_sources adapters_test.cpp adapters_gpu_test.cpp)
endif()
if(WIN32)
  cudaload_test(loader_windows_tests loader SERIAL SOURCES windows_test.cpp
                LIBRARIES cudaload::static nlohmann_json::nlohmann_json)
  target_include_directories(loader_windows_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
else()
  include(Linux.cmake)
endif()

cudaload_test(loader_static_tests loader SOURCES ${static_sources}
              LIBRARIES public_tests cudaload::static nlohmann_json::nlohmann_json)
cudaload_test(loader_shared_tests shared SOURCES ${shared_sources}
              LIBRARIES public_tests cudaload::cudaload nlohmann_json::nlohmann_json)
