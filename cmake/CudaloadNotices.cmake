# Installs THIRD_PARTY_NOTICES.txt, with the licence of each dependency that is compiled into the
# tools, the simulator or the trace library. The texts come from the copies that this build uses.

# Sets `found` to the licence files of a package that is installed in `prefix`, by conda, vcpkg or
# the system.
function(cudaload_installed_licence prefix package)
  set(patterns "${prefix}/share/doc/${package}/copyright" "${prefix}/share/${package}/copyright"
               "${prefix}/share/licenses/${package}/*")
  file(GLOB records "${prefix}/conda-meta/${package}-[0-9]*.json")
  foreach(record IN LISTS records)
    file(READ "${record}" record)
    string(JSON unpacked ERROR_VARIABLE absent GET "${record}" extracted_package_dir)
    if(unpacked)
      list(APPEND patterns "${unpacked}/info/licenses/*")
    endif()
  endforeach()
  file(GLOB_RECURSE found ${patterns})
  set(found "${found}" PARENT_SCOPE)
endfunction()

# Sets `text` to the licence of a dependency, whose packages have the names that follow.
function(cudaload_read_licence name)
  get_property(folder GLOBAL PROPERTY cudaload_origin_${name})
  # In its makers' source, the nearest file is the library's. LZ4's programs have another.
  file(GLOB found "${folder}/LICENSE*")
  if(NOT found AND folder MATCHES "/lib$")
    file(GLOB found "${folder}/../LICENSE")
  endif()
  while(NOT found AND folder MATCHES "[^/]/.|^/[^/]")
    foreach(package IN LISTS ARGN)
      if(NOT found)
        cudaload_installed_licence("${folder}" ${package})
      endif()
    endforeach()
    cmake_path(GET folder PARENT_PATH folder)
  endwhile()

  set(text "")
  foreach(file IN LISTS found)
    file(READ "${file}" part)
    string(APPEND text "${part}")
  endforeach()
  if(NOT found)
    set(text "${name}: its licence text was not found. Add it before you distribute this build.\n")
    message(STATUS "cudaload: the licence of ${name} was not found, so the notices lack it")
  endif()
  set(text "${text}" PARENT_SCOPE)
endfunction()

# Sets `text` to what the LGPL asks for. elfutils' packages lack one or both of the licences.
function(cudaload_libelf_notice)
  get_property(headers GLOBAL PROPERTY cudaload_origin_libelf)
  file(READ "${headers}/gelf.h" header)
  string(REGEX MATCH "Copyright[^\n]*" copyright "${header}")
  set(release "")
  if(EXISTS "${headers}/elfutils/version.h")
    cudaload_read_version("${headers}/elfutils/version.h" _ELFUTILS_VERSION number)
    set(release " 0.${number}")
  endif()
  file(READ "${PROJECT_SOURCE_DIR}/packaging/licenses/LGPL-3.0.txt" lesser)
  file(READ "${PROJECT_SOURCE_DIR}/packaging/licenses/GPL-3.0.txt" general)
  set(text "\
${copyright}

libelf is a part of elfutils${release}, whose source is at https://sourceware.org/elfutils/ftp/.
It is linked in statically, and used under the GNU Lesser General Public License, version 3 or later.

To link cudaload-info with another libelf, build the source of cudaload ${PROJECT_VERSION} with
-DCUDALOAD_libelf_LIBRARY=/path/to/libelf.a and -DCUDALOAD_libelf_INCLUDE_DIR=/path/to/include.
To build it without libelf, use -DCUDALOAD_USE_LIBELF=OFF.

${lesser}
${general}" PARENT_SCOPE)
endfunction()

# Adds a dependency to `notices` if one of the targets that hold it is built.
function(cudaload_notice name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "IN;PACKAGES")
  set(holders "")
  foreach(target IN LISTS arg_IN)
    if(TARGET ${target})
      list(APPEND holders ${target})
    endif()
  endforeach()
  # A shared zstd or LZ4 stays a file of its own package.
  if(NOT holders OR CUDALOAD_${name}_LIBRARY MATCHES "[.](so|dll[.]a)$")
    return()
  elseif(name STREQUAL libelf)
    cudaload_libelf_notice()
  else()
    cudaload_read_licence(${name} ${arg_PACKAGES})
  endif()
  list(JOIN holders ", " holders)
  set(notices "${notices}\n======== ${name}, in ${holders} ========\n\n${text}" PARENT_SCOPE)
endfunction()

set(notices "")
cudaload_notice(CLI11 IN cudaload-info cudaload-run PACKAGES cli11 libcli11-dev)
cudaload_notice(fmt IN cudaload-info cudaload_sim_model cudaload_trace PACKAGES fmt libfmt-dev)
cudaload_notice(nlohmann_json IN cudaload-info cudaload_trace
                PACKAGES nlohmann_json nlohmann-json nlohmann-json3-dev)
cudaload_notice(zstd IN cudaload_sim_model PACKAGES zstd libzstd-dev)
cudaload_notice(lz4 IN cudaload_sim_model PACKAGES lz4 lz4-c liblz4-dev)
if(TARGET cudaload_libelf)
  cudaload_notice(libelf IN cudaload-info)
endif()
if(notices STREQUAL "")
  return()
endif()

set(notices_file "${PROJECT_BINARY_DIR}/THIRD_PARTY_NOTICES.txt")
file(WRITE "${notices_file}" "\
cudaload is under the MIT licence, which is in LICENSE. Its tools, its simulator and its trace library
also hold the code that is listed here. The libraries that stand in for NVIDIA's hold none of it.

Programs and shared libraries that GCC has built may hold its runtime libraries too. Those are under
the GPL, version 3, with the GCC Runtime Library Exception, which puts no terms on such files.
${notices}")
install(FILES "${notices_file}" TYPE DOC)
if(SKBUILD_METADATA_DIR)
  install(FILES "${notices_file}" DESTINATION "${SKBUILD_METADATA_DIR}/licenses")
endif()
