# Zig's Clang, for the target in ZIG_TARGET, such as x86_64-linux-musl or aarch64-macos.
if(NOT ZIG_TARGET MATCHES "^([^-]+)-(linux|macos)")
  message(FATAL_ERROR "Set ZIG_TARGET to a target for Linux or macOS, such as x86_64-linux-musl.")
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG_TARGET)
set(CMAKE_SYSTEM_PROCESSOR ${CMAKE_MATCH_1})
if(CMAKE_MATCH_2 STREQUAL linux)
  set(CMAKE_SYSTEM_NAME Linux)
else()
  set(CMAKE_SYSTEM_NAME Darwin)
  # CMake insists on this tool, and needs it only to change a run path as it installs.
  set(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool CACHE FILEPATH "")
endif()

set(CMAKE_C_COMPILER zig cc -target ${ZIG_TARGET})
set(CMAKE_CXX_COMPILER zig c++ -target ${ZIG_TARGET})
foreach(language C CXX)
  set(CMAKE_${language}_ARCHIVE_CREATE "zig ar qcs <TARGET> <OBJECTS>")
  set(CMAKE_${language}_ARCHIVE_APPEND "zig ar qs <TARGET> <OBJECTS>")
  set(CMAKE_${language}_ARCHIVE_FINISH "")
endforeach()

# This machine's own libraries are for another C library.
set(CMAKE_FIND_ROOT_PATH "${CMAKE_BINARY_DIR}/no-root")
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
