# Finds a dependency or, if it is missing, downloads a pinned one into CUDALOAD_DEPS_DIR: from
# conda-forge where a conda client is on PATH, and otherwise from its makers' releases.
#
# The global property cudaload_origin_<name> says where each came from, for CudaloadNotices.cmake.

# <name>: oldest usable version, conda-forge package, the makers' archive, and its SHA-256.
set(cudaload_pin_CLI11 2.4 cli11=2.5.0
    https://github.com/CLIUtils/CLI11/archive/v2.5.0.tar.gz
    17e02b4cddc2fa348e5dbdbb582c59a3486fa2b2433e70a0c3bacb871334fd55)
# Link fmt::fmt-header-only. conda-forge's compiled fmt suits neither GCC 12 nor a cross build.
set(cudaload_pin_fmt 9 fmt=11.2.0
    https://github.com/fmtlib/fmt/archive/11.2.0.tar.gz
    bc23066d87ab3168f27cef3e97d545fa63314f5c79df5ea444d41d56f962c6af)
set(cudaload_pin_nlohmann_json 3.9 nlohmann_json=3.12.0
    https://github.com/nlohmann/json/archive/v3.12.0.tar.gz
    4b92eb0c06d10683f7447ce9406cb97cd4b453be18d7279320f7b2f025c10187)
# conda-forge's later builds of Catch2 need a newer C++ runtime than GCC 12's.
set(cudaload_pin_Catch2 3.3 catch2=3.6.0
    https://github.com/catchorg/Catch2/archive/v3.6.0.tar.gz
    485932259a75c7c6b72d4b874242c489ea5155d17efa345eb8cc72159f49f356)
set(cudaload_pin_benchmark 1.7 benchmark=1.8.4
    https://github.com/google/benchmark/archive/v1.9.1.tar.gz
    32131c08ee31eeff2c8968d7e874f3cb648034377dfc32a4c377fa8796d84981)

# <name> of a C library: conda-forge packages, the makers' archive, its SHA-256, and the sources to
# compile from that.
set(cudaload_pin_zstd "zstd=1.5.7 zstd-static=1.5.7"
    https://github.com/facebook/zstd/releases/download/v1.5.7/zstd-1.5.7.tar.gz
    eb33e51f49a15e023950cd7825ca74a4a2b43db8354825ac24fc1b7ee09e6fa3
    lib/common/*.c lib/decompress/*.c)
set(cudaload_pin_lz4 "lz4-c=1.9.4 lz4-c-static=1.9.4"
    https://github.com/lz4/lz4/releases/download/v1.10.0/lz4-1.10.0.tar.gz
    537512904744b35e232912055ccf8ec66d768639ff3abe5788d90d792ec5f48b
    lib/lz4.c)

set(cudaload_pin_libelf elfutils=0.194)

if(CUDALOAD_FETCH)
  find_program(CUDALOAD_CONDA NAMES micromamba mamba conda DOC "The conda client to download with")
endif()

# Sets <result> to the number that a header defines <macro> as.
function(cudaload_read_version header macro result)
  file(STRINGS "${header}" line REGEX "^#define ${macro}[ \t]+[0-9]+")
  string(REGEX MATCH "[0-9]+" version "${line}")
  set(${result} "${version}" PARENT_SCOPE)
endfunction()

# Unpacks one conda-forge package, without its dependencies, and sets <prefix> to its folder.
function(cudaload_conda_package package prefix)
  string(REPLACE "=" "-" name "${package}")
  set(folder "${CUDALOAD_DEPS_DIR}/${name}")
  file(LOCK "${CUDALOAD_DEPS_DIR}" DIRECTORY GUARD FUNCTION)
  if(NOT EXISTS "${folder}/complete")
    message(STATUS "Downloading ${package} from conda-forge")
    file(REMOVE_RECURSE "${folder}")
    execute_process(
      COMMAND "${CMAKE_COMMAND}" -E env "CONDA_PKGS_DIRS=${CUDALOAD_DEPS_DIR}/conda-packages"
              "${CUDALOAD_CONDA}" create --yes --quiet --no-deps --override-channels
              --channel conda-forge --prefix "${folder}" "${package}"
      RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if(failed)
      message(FATAL_ERROR "${CUDALOAD_CONDA} could not download ${package}:\n${output}")
    endif()
    file(TOUCH "${folder}/complete")
  endif()
  set(${prefix} "${folder}" PARENT_SCOPE)
endfunction()

# Downloads and unpacks an archive, and sets <source> to its folder.
function(cudaload_archive name url sha256 source)
  include(FetchContent)
  # A folder that does not exist keeps FetchContent from adding the project.
  FetchContent_Declare(${name} URL "${url}" URL_HASH SHA256=${sha256} SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${name})
  string(TOLOWER "${name}" lower)
  FetchContent_GetProperties(${name})
  set(${source} "${${lower}_SOURCE_DIR}" PARENT_SCOPE)
endfunction()

# Makes one of the pinned packages' targets available to every folder.
function(cudaload_require name)
  get_property(done GLOBAL PROPERTY cudaload_has_${name})
  # A project that includes this one may have built the package itself.
  if(done OR TARGET ${name}::${name})
    return()
  endif()
  set_property(GLOBAL PROPERTY cudaload_has_${name} TRUE)
  set(pin ${cudaload_pin_${name}})
  list(POP_FRONT pin version package url sha256)

  # conda-forge's compiled libraries suit only a native build on Linux; headers suit any.
  set(use_conda ${CUDALOAD_CONDA})
  if(name MATCHES "Catch2|benchmark" AND (CMAKE_CROSSCOMPILING OR WIN32))
    set(use_conda FALSE)
  endif()

  find_package(${name} ${version} CONFIG QUIET GLOBAL)
  if(${name}_FOUND)
    set(origin "${${name}_DIR}")
  elseif(NOT CUDALOAD_FETCH)
    message(FATAL_ERROR "${name} ${version} or later is needed. Install it, or configure with "
                        "-DCUDALOAD_FETCH=ON to download it.")
  elseif(use_conda)
    cudaload_conda_package(${package} origin)
    find_package(${name} ${version} CONFIG REQUIRED GLOBAL
                 PATHS "${origin}" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  else()
    cudaload_archive(${name} ${url} ${sha256} origin)
    set(BENCHMARK_ENABLE_TESTING OFF)
    set(BENCHMARK_ENABLE_INSTALL OFF)
    set(BENCHMARK_ENABLE_WERROR OFF)
    set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
    string(APPEND CMAKE_CXX_FLAGS " -w")
    add_subdirectory("${origin}" "${PROJECT_BINARY_DIR}/${name}" EXCLUDE_FROM_ALL SYSTEM)
  endif()
  set_property(GLOBAL PROPERTY cudaload_origin_${name} "${origin}")
endfunction()

# Makes the target cudaload_<name> for <name>.h and lib<name>. One that is downloaded is static.
function(cudaload_require_c_library name)
  set(pin ${cudaload_pin_${name}})
  list(POP_FRONT pin packages url sha256)
  find_path(CUDALOAD_${name}_INCLUDE_DIR ${name}.h)
  find_library(CUDALOAD_${name}_LIBRARY ${name})
  if(CUDALOAD_${name}_INCLUDE_DIR AND CUDALOAD_${name}_LIBRARY)
    set(headers "${CUDALOAD_${name}_INCLUDE_DIR}")
    set(library "${CUDALOAD_${name}_LIBRARY}")
  elseif(NOT CUDALOAD_FETCH)
    message(FATAL_ERROR "The ${name} library is needed. Install it with its headers, or configure "
                        "with -DCUDALOAD_FETCH=ON to download it.")
  elseif(CUDALOAD_CONDA AND NOT CMAKE_CROSSCOMPILING AND NOT WIN32)
    separate_arguments(packages)
    list(POP_FRONT packages with_headers with_archive)
    cudaload_conda_package(${with_headers} prefix)
    set(headers "${prefix}/include")
    cudaload_conda_package(${with_archive} prefix)
    set(library "${prefix}/lib/lib${name}.a")
  else()
    cudaload_archive(${name} ${url} ${sha256} source)
    list(TRANSFORM pin PREPEND "${source}/")
    file(GLOB sources ${pin})
    set(headers "${source}/lib")
    set(library cudaload_built_${name})
    add_library(${library} STATIC ${sources})
    target_compile_definitions(${library} PRIVATE ZSTD_DISABLE_ASM)
    target_compile_options(${library} PRIVATE -w)
    set_target_properties(${library} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()
  set_property(GLOBAL PROPERTY cudaload_origin_${name} "${headers}")
  add_library(cudaload_${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(cudaload_${name} INTERFACE "${headers}")
  target_link_libraries(cudaload_${name} INTERFACE "${library}")
endfunction()

# Makes the target cudaload_libelf, for elfutils' static libelf, if one suits this build. Its makers'
# archive is no fallback, since only Autotools can build it.
function(cudaload_find_libelf)
  if(NOT CUDALOAD_USE_LIBELF OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
    return()
  endif()
  find_path(CUDALOAD_libelf_INCLUDE_DIR gelf.h)
  find_library(CUDALOAD_libelf_LIBRARY libelf.a)
  set(headers "${CUDALOAD_libelf_INCLUDE_DIR}")
  set(library "${CUDALOAD_libelf_LIBRARY}")
  if(NOT (headers AND library) AND CUDALOAD_CONDA AND NOT CMAKE_CROSSCOMPILING)
    cudaload_conda_package(${cudaload_pin_libelf} prefix)
    set(headers "${prefix}/include")
    set(library "${prefix}/lib/libelf.a")
  endif()
  # It may have been built for another C library than the compiler's.
  if(headers AND library)
    include(CheckSymbolExists)
    set(CMAKE_REQUIRED_INCLUDES "${headers}")
    set(CMAKE_REQUIRED_LIBRARIES "${library}")
    check_symbol_exists(elf_begin gelf.h CUDALOAD_LINKS_LIBELF)
  endif()
  if(NOT (headers AND library AND CUDALOAD_LINKS_LIBELF))
    message(STATUS "cudaload: without a static libelf, cudaload-info --needs reads only lists of symbols")
    return()
  endif()
  set_property(GLOBAL PROPERTY cudaload_origin_libelf "${headers}")
  add_library(cudaload_libelf INTERFACE IMPORTED GLOBAL)
  target_include_directories(cudaload_libelf INTERFACE "${headers}")
  target_link_libraries(cudaload_libelf INTERFACE "${library}")
endfunction()
