# For rattler-build, on x86-64 Linux. It builds the checkout that it is in, with any more options
# for CMake from CUDALOAD_CMAKE_OPTIONS.
package:
  name: cudaload
  version: 1.0.0

source:
  path: ../..

build:
  skip: target_platform != "linux-64"
  script:
    - cmake -S . -B build/conda -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=$PREFIX
      -DCMAKE_INSTALL_LIBDIR=lib -DCUDALOAD_FETCH=OFF
      -DCUDALOAD_CUDA_INCLUDE_DIR=$PREFIX/targets/x86_64-linux/include
      ${{ env.get("CUDALOAD_CMAKE_OPTIONS", default="") }}
    - cmake --build build/conda --parallel $CPU_COUNT
    - cmake --install build/conda

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.25
    - ninja
  host:
    - cli11 >=2.4
    - cuda-cudart-dev_linux-64
    - elfutils
    - fmt >=9
    - lz4-c
    - nlohmann_json >=3.9
    - zstd
  # Only the headers or the static libraries of these are used.
  ignore_run_exports:
    from_package: [cuda-cudart-dev_linux-64, elfutils, fmt]

tests:
  - script:
      - cudaload-info --driver sim
      - (cudaload-info --needs /bin/sh || true) 2>&1 | grep "no function of the driver is imported"
      - cudaload-run --driver sim -- true
      - test -f $PREFIX/lib/cmake/cudaload/cudaloadConfig.cmake

about:
  summary: Loads the NVIDIA CUDA driver at run time; link it instead of libcuda
  # The tools hold CLI11 and libelf. zstd and LZ4 stay packages of their own.
  license: MIT AND BSD-3-Clause AND LGPL-3.0-or-later
  license_file: [LICENSE, build/conda/THIRD_PARTY_NOTICES.txt]
