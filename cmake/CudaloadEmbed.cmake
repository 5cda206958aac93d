# cudaload_embed(<target> <name> <file.cu> [PTX] [ARCHITECTURES 80 90 ...] [OPTIONS ...])
#
# Compiles the file with nvcc, and gives the target a header "<name>.h" that has the result as the
# array <name>, for Module::load or cuModuleLoadData. By default that is a fatbin, with a cubin for
# each architecture and PTX for the last. With PTX, it is the PTX of one architecture. The project
# does not have to enable the CUDA language.

if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  file(READ "${IMAGE}" bytes HEX)
  string(REPEAT "." 48 line)
  string(REGEX REPLACE "(${line})" "\\1\n" bytes "${bytes}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
  file(WRITE "${HEADER}" "/* Made by cudaload_embed. PTX needs the final zero. */
#pragma once
#ifdef _MSC_VER
__declspec(align(16))
#else
__attribute__((aligned(16)))
#endif
static const unsigned char ${NAME}[] = {
${bytes}0};
")
  return()
endif()

function(cudaload_embed target name source)
  cmake_parse_arguments(PARSE_ARGV 3 arg "PTX" "" "ARCHITECTURES;OPTIONS")
  list(LENGTH arg_ARCHITECTURES count)
  if(CMAKE_VERSION VERSION_LESS 3.20)
    message(FATAL_ERROR "cudaload_embed needs CMake 3.20, and this is ${CMAKE_VERSION}.")
  elseif(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cudaload_embed does not know \"${arg_UNPARSED_ARGUMENTS}\".")
  elseif(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "cudaload_embed: \"${name}\" cannot be the name of an array.")
  elseif(arg_PTX AND count GREATER 1)
    message(FATAL_ERROR "cudaload_embed: PTX is for one architecture, not ${count}.")
  endif()
  if(CMAKE_CUDA_COMPILER_ID STREQUAL NVIDIA)
    set(CUDALOAD_NVCC "${CMAKE_CUDA_COMPILER}")
  endif()
  find_program(CUDALOAD_NVCC nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH
               PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(NOT CUDALOAD_NVCC)
    message(FATAL_ERROR "cudaload_embed needs nvcc. Put it on PATH, or set CUDALOAD_NVCC to it.")
  endif()

  if(arg_PTX)
    set(flags --ptx)
  else()
    # Uncompressed, the code shows its kernels' parameters to the checks of launches.
    set(flags --fatbin --no-compress)
  endif()
  foreach(architecture IN LISTS arg_ARCHITECTURES)
    if(NOT architecture MATCHES "^[0-9]+[a-z]?$")
      message(FATAL_ERROR "cudaload_embed: \"${architecture}\" is no architecture, such as 90.")
    elseif(NOT arg_PTX)
      list(APPEND flags "-gencode=arch=compute_${architecture},code=sm_${architecture}")
    endif()
    set(last ${architecture})
  endforeach()
  if(count GREATER 0)
    list(APPEND flags "-gencode=arch=compute_${last},code=compute_${last}")
  endif()
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND flags -ccbin "${CMAKE_CUDA_HOST_COMPILER}")
  endif()

  get_filename_component(source "${source}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded")
  set(stem "${folder}/${name}")
  set(folders "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(macros "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(OUTPUT "${stem}.h" BYPRODUCTS "${stem}.image"
    COMMAND "${CUDALOAD_NVCC}" ${flags} ${arg_OPTIONS}
            "$<$<BOOL:${folders}>:-I$<JOIN:${folders},;-I>>"
            "$<$<BOOL:${macros}>:-D$<JOIN:${macros},;-D>>"
            -MD -MF "${stem}.d" -MT "${target}_embedded/${name}.h" -o "${stem}.image" "${source}"
    COMMAND "${CMAKE_COMMAND}" "-DIMAGE=${stem}.image" "-DHEADER=${stem}.h" "-DNAME=${name}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS "${source}" DEPFILE "${stem}.d" COMMENT "Embedding ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  # A target of its own serves a target from another folder too.
  add_custom_target(${target}_${name} DEPENDS "${stem}.h")
  add_dependencies(${target} ${target}_${name})
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
