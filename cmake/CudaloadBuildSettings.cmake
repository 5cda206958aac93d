# Compiler settings for this project's own targets. None of them reaches a consumer.

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  # The build tree has the layout of an installation, and can be moved to a machine with a GPU.
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
  set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
  if(MSVC)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:/W4;/wd5030;/utf-8;/Zc:preprocessor>")
  else()
    add_compile_options(
      "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion>")
  endif()
endif()

set(CUDALOAD_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(CUDALOAD_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=${CUDALOAD_SANITIZE};-fno-sanitize-recover=all>")
  add_link_options("-fsanitize=${CUDALOAD_SANITIZE}")
  # Clang puts the runtime in the program, and a C program's must serve the C++ libraries it opens.
  add_link_options("$<$<LINK_LANG_AND_ID:C,Clang>:--driver-mode=g++>")
endif()
