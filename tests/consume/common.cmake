# What the consumer scripts share. Each works in `work`, which is removed if it succeeds.
cmake_minimum_required(VERSION 3.25)

set(here "${CMAKE_CURRENT_LIST_DIR}")
execute_process(COMMAND mktemp -d -t "cudaload consumer.XXXXXX" OUTPUT_VARIABLE work
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
# For the tools that cannot work in a folder that has a space in its name.
string(REPLACE " " "-" plain_work "${work}")
set(ENV{CC} "${CC}")
set(ENV{CXX} "${CXX}")
set(ENV{CUDALOAD_DRIVER} "${DRIVER}")
set(strict -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)
set(with_stand_ins -DCUDALOAD_WITH_NVML -DCUDALOAD_WITH_NVRTC -DCUDALOAD_WITH_NVJITLINK)

macro(finish)
  file(REMOVE_RECURSE "${work}" "${plain_work}")
  return()
endmacro()

macro(skip_without program)
  find_program(found_${program} ${program})
  if(NOT found_${program})
    message("Skipped: this needs ${program}")
    finish()
  endif()
endmacro()

# Runs a command that must succeed, and sets `output` to all that it printed.
function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${work}" RESULT_VARIABLE status
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${ARGN}\nfailed with ${status}:\n${output}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect pattern)
  run(${ARGN})
  if(NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "${ARGN}\ndid not print \"${pattern}\":\n${output}")
  endif()
endfunction()

function(expect_no pattern)
  run(${ARGN})
  if(output MATCHES "${pattern}")
    message(FATAL_ERROR "${ARGN}\nprinted \"${pattern}\":\n${output}")
  endif()
endfunction()

function(expect_failure pattern)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${work}" RESULT_VARIABLE status
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(status EQUAL 0 OR NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "${ARGN}\nwas to fail with \"${pattern}\", but gave ${status}:\n${output}")
  endif()
endfunction()

# A consumer's program prints the version of the driver that it reaches.
function(expect_driver)
  expect("^driver 13000\n$" ${ARGN})
endfunction()

# A program of three_libraries.c gets each library's own error when there is none.
function(expect_no_libraries)
  expect("^nvml 12, nvrtc 11 0.0, nvjitlink 6\n$" ${CMAKE_COMMAND} -E env CUDALOAD_NVML=none
         CUDALOAD_NVRTC=none CUDALOAD_NVJITLINK=none ${ARGN})
endfunction()

# It also reaches the fakes, which the tests of a release do not have.
function(expect_three_libraries)
  expect_no_libraries(${ARGN})
  if(RELEASE)
    return()
  endif()
  file(COPY_FILE "${FAKES}/nvrtc_12020.so" "${work}/libnvrtc.so.12")
  file(COPY_FILE "${DRIVER}" "${work}/libnvrtc-builtins.so.12.2")
  expect("^nvml 0, nvrtc 0 12.2, nvjitlink 0\n$" ${CMAKE_COMMAND} -E env "CUDALOAD_NVML=${FAKES}/nvml_535.so"
         "CUDALOAD_NVRTC=${work}" "CUDALOAD_NVJITLINK=${FAKES}/recording_driver.so" ${ARGN})
endfunction()

# A program of examples/without_cuda_h.c, with the simulator in `prefix`, with a driver that lacks a
# function, and with none.
function(expect_works_without_cuda_h program)
  set(simulated ${CMAKE_COMMAND} -E env "CUDALOAD_DRIVER=${prefix}/${LIBDIR}/libcudaload_sim.so.1")
  expect("^cudaload simulated GPU has [1-9][0-9]+ MiB" ${simulated} "${program}")
  expect_failure("cuDeviceGetName" "${program}")
  expect("^Using the CPU. No driver" ${CMAKE_COMMAND} -E env CUDALOAD_DRIVER=none "${program}")
endfunction()

# Copies a source file to `work`, with its includes changed to the header of the two files.
function(copy_for_two_files file)
  file(READ "${file}" text)
  string(REGEX REPLACE "<cudaload/[a-z.]+>" "\"cudaload.h\"" text "${text}")
  cmake_path(GET file FILENAME name)
  file(WRITE "${work}/${name}" "${text}")
endfunction()

# Installs this build, or unpacks the archive in RELEASE. Moves the result, and sets `prefix` and
# `two_files`.
macro(install_and_move)
  if(RELEASE)
    file(GLOB archive "${RELEASE}/*.tar.gz")
    file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${work}/first")
  else()
    run(${CMAKE_COMMAND} --install "${BUILD}" --prefix "${work}/first/cudaload")
  endif()
  file(GLOB first "${work}/first/*")
  set(prefix "${work}/moved prefix")
  file(RENAME "${first}" "${prefix}")
  set(two_files "${prefix}/share/cudaload/amalgamation")
endmacro()

# Sets `linkers` to the names that -fuse-ld can take here.
function(find_linkers)
  set(linkers bfd)
  foreach(other gold lld mold)
    find_program(found_${other} ld.${other})
    if(found_${other})
      list(APPEND linkers ${other})
    endif()
  endforeach()
  set(linkers ${linkers} PARENT_SCOPE)
endfunction()

# Builds a copy of one of the projects beside this file in `work`/build. Sets `configured` to what
# configuring printed.
function(build_project name)
  file(COPY "${here}/${name}" "${here}/program.c" "${here}/three_libraries.c" DESTINATION "${work}")
  file(REMOVE_RECURSE "${work}/build")
  run(${CMAKE_COMMAND} -S "${work}/${name}" -B "${work}/build" ${ARGN})
  set(configured "${output}" PARENT_SCOPE)
  run(${CMAKE_COMMAND} --build "${work}/build" --parallel 2)
endfunction()

function(expect_plugin_hides_cudaload plugin)
  expect_no(" cu| _ZNK?8cudaload(8dispatch|6loader|[0-9]v[0-9]+(4init|5table|6Status3has))"
            nm -D --defined-only "${plugin}")
endfunction()

function(expect_project_works)
  foreach(program shared static plugin_host)
    expect_driver("${work}/build/${program}")
  endforeach()
  expect_plugin_hides_cudaload("${work}/build/libplugin.so")
endfunction()

# Makes a repository of the sources as they are, committed or not, and sets `git_url`.
macro(make_repository)
  skip_without(git)
  foreach(part CMakeLists.txt LICENSE README.md cmake docs include packaging src)
    file(COPY "${SOURCE}/${part}" DESTINATION "${work}/repository")
  endforeach()
  set(git git -C repository -c user.name=test -c user.email=test@example.invalid)
  run(${git} init --initial-branch=main)
  run(${git} add .)
  run(${git} commit --no-gpg-sign --message "All the sources")
  set(git_url "file://${work}/repository")
endmacro()

macro(clone_sources folder)
  make_repository()
  run(git clone "${git_url}" "${folder}")
endmacro()
