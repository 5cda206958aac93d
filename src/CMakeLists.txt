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
  endif()
  if(CUDALOAD_ELF)
    target_link_options(${target} PRIVATE LINKER:-z,relro LINKER:-z,now)
  endif()
endfunction()

# Makes a program or a shared library need only the C library at run time.
function(cudaload_carry_runtime target)
  if(MINGW)
    target_link_options(${target} PRIVATE -static)
  elseif(CUDALOAD_ELF AND NOT CUDALOAD_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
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

include(sources.cmake)

# The simulator reads names and settings as the loader does.
add_library(cudaload_common OBJECT ${common} ${common_${CUDALOAD_PLATFORM}})
cudaload_library_settings(cudaload_common)

add_library(cudaload_core OBJECT ${core} ${core_${CUDALOAD_PLATFORM}})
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

# A project that has not enabled C++ links the static library without knowing the C++ runtime.
set(CUDALOAD_CXX_RUNTIME ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM CUDALOAD_CXX_RUNTIME ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
# Zig's Clang does not show what it links.
if(NOT CUDALOAD_CXX_RUNTIME AND CMAKE_CXX_COMPILER_ID STREQUAL Clang AND NOT WIN32)
  set(CUDALOAD_CXX_RUNTIME c++)
endif()
# With -static-libstdc++ these are paths, which mean nothing on the machine of a package's user.
list(TRANSFORM CUDALOAD_CXX_RUNTIME REPLACE "^.*/lib([^/]+)[.]a$" "\\1")
set(CUDALOAD_CXX_RUNTIME ${CUDALOAD_CXX_RUNTIME} PARENT_SCOPE)
if(CMAKE_VERSION VERSION_LESS 3.18)
  get_directory_property(has_cxx DIRECTORY "${CMAKE_SOURCE_DIR}" DEFINITION CMAKE_CXX_COMPILER_ID)
  set(linked_as_c "$<NOT:$<BOOL:${has_cxx}>>")
else()
  set(linked_as_c "$<LINK_LANGUAGE:C>")
endif()
foreach(library IN LISTS CUDALOAD_CXX_RUNTIME)
  # The installed package has to suit CMake 3.16, whichever has built it.
  target_link_libraries(cudaload_static INTERFACE "$<BUILD_INTERFACE:$<${linked_as_c}:${library}>>"
    "$<INSTALL_INTERFACE:$<$<NOT:$<BOOL:$<CXX_COMPILER_ID>>>:${library}>>")
endforeach()

cudaload_carry_runtime(cudaload)
if(MSVC)
  # cudaload.lib is the import library.
  set_target_properties(cudaload_static PROPERTIES OUTPUT_NAME cudaload_static)
elseif(WIN32)
  set_target_properties(cudaload PROPERTIES PREFIX "")
elseif(CUDALOAD_ELF)
  target_link_options(cudaload PRIVATE
    LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--gc-sections)
endif()
if(CUDALOAD_PLATFORM STREQUAL glibc)
  target_sources(cudaload PRIVATE api/start.cpp)
  target_link_options(cudaload PRIVATE LINKER:-z,nodelete LINKER:--as-needed)
  if(NOT CUDALOAD_SANITIZE)
    target_link_options(cudaload PRIVATE LINKER:--no-undefined)
  endif()
endif()

if(CUDALOAD_ELF OR MINGW)
  add_subdirectory(guard)
  foreach(target cudaload cudaload_static)
    target_link_libraries(${target} INTERFACE cudaload_guard)
    target_link_options(${target} INTERFACE LINKER:-u,cudaload_without_cuew)
  endforeach()
endif()
if(CUDALOAD_CAN_CLASH_WITH_CUEW)
  target_sources(cudaload PRIVATE guard/in_shared_library.c)
  set_source_files_properties(guard/in_shared_library.c PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  # The guard's error is the clearer one, so from CMake 3.24 on it comes first.
  set_property(TARGET cudaload PROPERTY INTERFACE_LINK_LIBRARIES_DIRECT cudaload_guard)
endif()

add_subdirectory(stand_ins)
