find_package(Threads REQUIRED)

# What programs need in order to include the public headers.
add_library(cudaload_headers INTERFACE)
target_include_directories(cudaload_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
if(CUDALOAD_CUDA_INCLUDE_DIR)
  target_include_directories(cudaload_headers SYSTEM INTERFACE
    $<BUILD_INTERFACE:${CUDALOAD_CUDA_INCLUDE_DIR}>)
endif()

function(cudaload_library_settings target)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  # The entry points are defined with stand-ins for the driver's types. Link-time optimization and
  # Clang's check of function types would both object to that.
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    INTERPROCEDURAL_OPTIMIZATION OFF UNITY_BUILD OFF)
  if(MSVC)
    target_compile_options(${target} PRIVATE /EHsc /Zc:preprocessor /constexpr:steps10000000)
  else()
    target_compile_options(${target} PRIVATE -fexceptions -ffunction-sections -fdata-sections
      # Binding the C library's functions one by one, on first use, would slow the load.
      $<$<PLATFORM_ID:Linux>:-fno-plt>
      $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>
      # A unique symbol would keep a plugin that holds the static library from being unloaded.
      $<$<AND:$<CXX_COMPILER_ID:GNU>,$<PLATFORM_ID:Linux>>:-fno-gnu-unique>)
  endif()
endfunction()

if(WIN32)
  set(platform host.cpp library.cpp process.cpp)
  list(TRANSFORM platform PREPEND platform/windows/)
else()
  set(platform devices.cpp formats.cpp host.cpp library.cpp loaded.cpp process.cpp)
  list(TRANSFORM platform PREPEND platform/posix/)
endif()

add_library(cudaload_core OBJECT
  support/values.cpp catalog/entries.cpp catalog/results.cpp
  ${platform}
  locate/candidates.cpp locate/probe.cpp locate/release.cpp locate/search.cpp locate/vet.cpp
  report/init_report.cpp report/log.cpp report/search_report.cpp
  dispatch/adapters/adapters.cpp dispatch/adapters/context.cpp dispatch/adapters/graph.cpp
  dispatch/adapters/memory.cpp dispatch/adapters/stream.cpp
  dispatch/binding.cpp dispatch/initialize.cpp dispatch/keep.cpp dispatch/load.cpp
  dispatch/open.cpp dispatch/proc_address.cpp dispatch/settings.cpp dispatch/slots.cpp
  dispatch/unavailable.cpp)
cudaload_library_settings(cudaload_core)
# This code runs once, so fetching it costs more than executing it.
set_source_files_properties(
  platform/posix/devices.cpp platform/posix/host.cpp platform/posix/library.cpp
  locate/candidates.cpp locate/search.cpp report/init_report.cpp report/search_report.cpp
  dispatch/initialize.cpp dispatch/open.cpp dispatch/settings.cpp api/probe.cpp api/status.cpp
  PROPERTIES COMPILE_OPTIONS $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-Os>)

# Only the files that define public symbols are compiled once for each kind of library.
set(exporting api/diagnostics.cpp api/probe.cpp api/queries.cpp api/status.cpp
              dispatch/forwarders.cpp)
add_library(cudaload SHARED ${exporting} $<TARGET_OBJECTS:cudaload_core>)
add_library(cudaload_static STATIC ${exporting} $<TARGET_OBJECTS:cudaload_core>)
add_library(cudaload::cudaload ALIAS cudaload)
add_library(cudaload::static ALIAS cudaload_static)
foreach(target cudaload cudaload_static)
  cudaload_library_settings(${target})
  target_link_libraries(${target} PUBLIC cudaload_headers PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

set_target_properties(cudaload_headers PROPERTIES EXPORT_NAME headers)
set_target_properties(cudaload_static PROPERTIES EXPORT_NAME static OUTPUT_NAME cudaload)
set_target_properties(cudaload PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} DEFINE_SYMBOL CUDALOAD_BUILDING_SHARED
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# A C program that links the static library needs the C++ runtime.
set(CUDALOAD_CXX_RUNTIME ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM CUDALOAD_CXX_RUNTIME ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
set(CUDALOAD_CXX_RUNTIME ${CUDALOAD_CXX_RUNTIME} PARENT_SCOPE)
target_link_libraries(cudaload_static INTERFACE "$<$<LINK_LANGUAGE:C>:${CUDALOAD_CXX_RUNTIME}>")

if(MSVC)
  # cudaload.lib is the import library.
  set_target_properties(cudaload_static PROPERTIES OUTPUT_NAME cudaload_static)
elseif(WIN32)
  set_target_properties(cudaload PROPERTIES PREFIX "")
  target_link_options(cudaload PRIVATE -static)
else()
  target_link_options(cudaload PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    LINKER:-z,nodelete LINKER:--gc-sections LINKER:--as-needed
    # Two mappings fewer at the start of every program, as is the default on Arm.
    LINKER:-z,noseparate-code)
  if(NOT CUDALOAD_SANITIZE)
    target_link_options(cudaload PRIVATE -static-libstdc++ -static-libgcc LINKER:--no-undefined)
  endif()
endif()
