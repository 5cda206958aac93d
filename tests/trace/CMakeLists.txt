cudaload_require(nlohmann_json)
find_package(Threads REQUIRED)

cudaload_fake(trace_driver driver.c)

add_library(traced_steps OBJECT traced.cpp ${system}_steps.cpp)
target_include_directories(traced_steps PRIVATE ..)
target_link_libraries(traced_steps PUBLIC cudaload_headers Threads::Threads ${CMAKE_DL_LIBS})
add_executable(traced_shared)
target_link_libraries(traced_shared PRIVATE traced_steps cudaload::cudaload)
add_executable(traced_static)
target_link_libraries(traced_static PRIVATE traced_steps cudaload::static)

set(sources every_point.cpp hooks_in_c.c hooks_test.cpp programs_test.cpp settings_test.cpp
            text_test.cpp timeline_test.cpp ${PROJECT_SOURCE_DIR}/src/trace/objects.cpp)
set(needs cudaload_sim cudaload_trace memory_budget recording_driver small_driver trace_driver
          traced_shared traced_static)
set_source_files_properties(hooks_in_c.c PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
if(NOT WIN32)
  list(APPEND sources linux_test.cpp)
endif()

# An emulator does not follow a program into the next one that it runs.
if(TARGET cudaload-run AND NOT CMAKE_CROSSCOMPILING)
  add_library(linked_driver SHARED driver.c)
  target_link_libraries(linked_driver PUBLIC cudaload_headers)
  set_target_properties(linked_driver PROPERTIES
    OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes/trace)
  add_executable(traced_direct)
  target_link_libraries(traced_direct PRIVATE traced_steps linked_driver)
  target_link_options(traced_direct PRIVATE LINKER:--disable-new-dtags LINKER:-z,now)
  list(APPEND sources gpu_test.cpp run_test.cpp)
  list(APPEND needs cudaload-run stub_driver traced_direct)
  if(CUDALOAD_HAS_TOOLKIT)
    add_executable(traced_cudart traced_cudart.cu)
    list(APPEND needs traced_cudart)
  endif()
endif()

cudaload_test(trace_tests trace SOURCES ${sources} $<TARGET_OBJECTS:cudaload_trace_settings>
              LIBRARIES cudaload::cudaload nlohmann_json::nlohmann_json Threads::Threads)
add_dependencies(trace_tests ${needs})
if(NOT CUDALOAD_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  target_compile_definitions(trace_tests PRIVATE CAN_BE_SET_UID)
endif()
if(TARGET linking_tests AND NOT CMAKE_CROSSCOMPILING)
  target_compile_definitions(trace_tests PRIVATE HAS_PRELOADED_HOOKS)
  add_dependencies(trace_tests linking_tests)
endif()
