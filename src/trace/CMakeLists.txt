cudaload_require(fmt)
cudaload_require(nlohmann_json)
find_package(Threads REQUIRED)

# cudaload-run checks its options with these.
add_library(cudaload_trace_settings OBJECT generated/points.cpp points.cpp settings.cpp)
cudaload_library_settings(cudaload_trace_settings)

if(WIN32)
  set(platform windows/output.cpp windows/stack.cpp windows/threads.cpp)
else()
  set(platform posix/file.cpp posix/module.cpp posix/output.cpp posix/stack.cpp posix/threads.cpp)
endif()
list(TRANSFORM platform PREPEND ../platform/)

# cudaload opens this when a variable asks for it, and nothing links it.
add_library(cudaload_trace SHARED
  clock.cpp files.cpp format.cpp generated/wrappers.cpp kernels.cpp leaks.cpp objects.cpp
  observer.cpp plan.cpp session.cpp summary.cpp text.cpp timeline.cpp track.cpp values.cpp
  ${platform} ../platform/demangle.cpp
  $<TARGET_OBJECTS:cudaload_common> $<TARGET_OBJECTS:cudaload_trace_settings>)
cudaload_library_settings(cudaload_trace)
target_link_libraries(cudaload_trace PRIVATE
  fmt::fmt-header-only nlohmann_json::nlohmann_json Threads::Threads)
set_target_properties(cudaload_trace PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 1 DEFINE_SYMBOL CUDALOAD_BUILDING_SHARED)

if(WIN32)
  set_target_properties(cudaload_trace PROPERTIES PREFIX "")
  target_link_options(cudaload_trace PRIVATE $<$<BOOL:${MINGW}>:-static>)
else()
  target_link_options(cudaload_trace PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    LINKER:-z,nodelete LINKER:--gc-sections LINKER:--as-needed)
  # It enters programs that may have brought an older C++ runtime of their own.
  if(NOT CUDALOAD_SANITIZE)
    target_link_options(cudaload_trace PRIVATE -static-libstdc++ -static-libgcc LINKER:--no-undefined)
  endif()
endif()

if(CUDALOAD_INSTALL)
  install(TARGETS cudaload_trace RUNTIME LIBRARY NAMELINK_SKIP)
endif()
