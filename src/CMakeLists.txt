find_package(Threads REQUIRED)

# What programs need in order to include the public headers.
add_library(cudaload_headers INTERFACE)
target_include_directories(cudaload_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# A folder that has not enabled C++ cannot be asked for a standard of it.
target_compile_features(cudaload_headers INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>)
if(CUDALOAD_CUDA_INCLUDE_DIR)
  target_include_directories(cudaload_headers SYSTEM INTERFACE
    $<BUILD_INTERFACE:${CUDALOAD_CUDA_INCLUDE_DIR}>)
endif()

# A stack protector, and no table of addresses that stays writable. Windows has both by default with
# MSVC, and MinGW's protector would need another DLL.
function(cudaload_harden target)
  if(NOT WIN32)
    target_compile_options(${target} PRIVATE -fstack-protector-strong)
    target_link_options(${target} PRIVATE LINKER:-z,relro LINKER:-z,now)
  endif()
endfunction()

function(cudaload_library_settings target)
  cudaload_harden(${target})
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
      # The static library's calls then go through read-only memory, however its user is linked.
      $<$<PLATFORM_ID:Linux>:-fno-plt>
      $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>
      # A unique symbol would keep a plugin that holds the static library from being unloaded.
      $<$<AND:$<CXX_COMPILER_ID:GNU>,$<PLATFORM_ID:Linux>>:-fno-gnu-unique>)
  endif()
endfunction()

if(WIN32)
  set(system platform/windows)
  set(platform host.cpp library.cpp symbols.cpp)
else()
  set(system platform/posix)
  set(platform confinement.cpp devices.cpp file.cpp formats.cpp host.cpp library.cpp module.cpp
               own_calls.cpp search_path.cpp static_program.cpp subfolders.cpp symbols.cpp)
endif()
list(APPEND platform rendezvous.cpp)
list(TRANSFORM platform PREPEND ${system}/)

# Only the files that define public symbols are compiled once for each kind of library.
set(exporting api/diagnostics.cpp api/probe.cpp api/queries.cpp api/status.cpp api/table.cpp)
list(APPEND exporting api/nvml_devices.cpp api/open.cpp api/result_names.cpp api/symbol.cpp)
list(APPEND exporting api/hooks.cpp runtime/api.cpp runtime/stager.cpp)
set(libraries "")
set(catalogs catalogs/catalog.cpp catalogs/results.cpp)
# The forwarders of the last three are in libraries of their own: see stand_ins/.
set(stand_ins nvml nvrtc nvjitlink)
foreach(library cuda nvcuvid nvenc ${stand_ins})
  list(APPEND catalogs catalogs/generated/${library}.cpp)
  list(APPEND libraries libraries/${library}.cpp libraries/generated/${library}_thunks.cpp)
  if(library IN_LIST stand_ins)
    list(APPEND exporting libraries/generated/${library}_tables.cpp)
  else()
    list(APPEND exporting libraries/generated/${library}_forwarders.cpp)
  endif()
endforeach()

# The simulator reads names and settings as the loader does.
add_library(cudaload_common OBJECT support/patterns.cpp support/values.cpp ${catalogs} ${system}/process.cpp)
cudaload_library_settings(cudaload_common)

add_library(cudaload_core OBJECT
  support/lasting.cpp
  ${platform}
  locate/attempt.cpp locate/candidates.cpp locate/probe.cpp locate/release.cpp locate/search.cpp
  locate/choose.cpp locate/fit.cpp locate/toolkits.cpp
  report/device_report.cpp report/image.cpp report/init_report.cpp report/log.cpp
  report/messages.cpp report/search_report.cpp
  dispatch/slots.cpp dispatch/table.cpp
  layers/adapters/adapters.cpp layers/adapters/context.cpp layers/adapters/graph.cpp
  layers/adapters/memory.cpp layers/adapters/stream.cpp
  layers/encode_version.cpp layers/hooks.cpp layers/init_failure.cpp layers/limits.cpp
  layers/module_failure.cpp layers/notes.cpp layers/proc_address.cpp
  layers/code_hooks.cpp layers/observer.cpp
  loader/call.cpp loader/chain.cpp loader/load.cpp loader/open.cpp loader/publish.cpp
  loader/choose_release.cpp loader/find.cpp loader/followed.cpp loader/settings.cpp
  layers/nvjitlink_adapters.cpp layers/nvml_adapters.cpp layers/nvml_init.cpp
  api/tables.cpp libraries/error_text.cpp
  runtime/capture_gate.cpp runtime/declarations.cpp runtime/disposal.cpp runtime/errors.cpp
  runtime/resources.cpp runtime/signatures.cpp runtime/state.cpp
  ${libraries})
cudaload_library_settings(cudaload_core)

set(objects $<TARGET_OBJECTS:cudaload_common> $<TARGET_OBJECTS:cudaload_core>)
add_library(cudaload SHARED ${exporting} ${objects})
add_library(cudaload_static STATIC ${exporting} ${objects})
add_library(cudaload::cudaload ALIAS cudaload)
add_library(cudaload::static ALIAS cudaload_static)
foreach(target cudaload cudaload_static)
  cudaload_library_settings(${target})
  target_link_libraries(${target} PUBLIC cudaload_headers PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

# These are half of what a small file costs to compile.
foreach(target cudaload cudaload_static cudaload_core)
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <atomic> <charconv> <functional>
    <memory> <optional> <string> <thread> <vector>)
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
  target_sources(cudaload PRIVATE api/start.cpp)
  target_link_options(cudaload PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    LINKER:-z,nodelete LINKER:--gc-sections LINKER:--as-needed)
  if(NOT CUDALOAD_SANITIZE)
    target_link_options(cudaload PRIVATE -static-libstdc++ -static-libgcc LINKER:--no-undefined)
  endif()
endif()

add_subdirectory(stand_ins)
