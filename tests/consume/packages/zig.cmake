include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

clone_sources("${work}/cudaload")
build_project(c_project "-DCUDALOAD_FOLDER=${work}/cudaload" -DZIG_TARGET=${ZIG_TARGET}
              --toolchain "${SOURCE}/cmake/toolchains/zig.cmake" "-DCMAKE_CXX_FLAGS=-O0 -g0"
              "-DCMAKE_C_FLAGS=-O0 -g0" "-DCUDALOAD_CUDA_INCLUDE_DIR=${CUDA_HEADERS}")
if(ZIG_TARGET MATCHES macos)
  foreach(program shared static three_shared three_static)
    expect("Mach-O 64-bit arm64 executable" file build/${program})
  endforeach()
  run(grep --quiet "built for macOS" build/cudaload/src/libcudaload.dylib)
else()
  expect("^driver 0\n$" "${work}/build/static")
  expect("^nvml 12, nvrtc 11" "${work}/build/three_static")
  foreach(kind shared three_shared)
    expect("NEEDED[^\n]*libcudaload" readelf --dynamic build/${kind})
  endforeach()
endif()
finish()
