include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

file(GLOB wheel "${RELEASE}/*.whl")
expect("consistent with[ \n]+the[ \n]+following[ \n]+platform[ \n]+tag:[ \n]+\"manylinux_2_17_x86_64\""
       "${TOOLS}/glibc-2.17/venv/bin/auditwheel" show "${wheel}")

set(prefix "${work}/environment")
run(python3 -m venv "${prefix}")
run("${prefix}/bin/python" -m pip install --no-index "${wheel}")
set(ENV{PATH} "${prefix}/bin:/usr/bin:/bin")
expect("SIMULATED" cudaload-info --driver sim)

# With no toolkit, NVIDIA's wheel in the same environment gives cuda.h.
file(GLOB site "${prefix}/lib/python3*/site-packages")
file(COPY "${CUDA_HEADERS}/cuda.h" DESTINATION "${site}/nvidia/cu13/include")
foreach(variable CUDA_HOME CUDA_PATH CUDAToolkit_ROOT)
  unset(ENV{${variable}})
endforeach()
build_project(project -DCUDALOAD_NVCC=OFF)
expect("site-packages/nvidia" grep CUDALOAD_CUDA_INCLUDE_DIR:PATH build/CMakeCache.txt)
expect_project_works()

run(${CC} "-I${CUDA_HEADERS}" "${SOURCE}/examples/drop_in.c" "-L${prefix}/lib/cudaload/shared" -lcuda
    "-Wl,-rpath,${prefix}/lib" -o squares)
expect("cuLaunchKernel.*add up to 5559680" cudaload-run --driver sim --trace stderr ./squares)
run(strip squares)
expect("Without adapters +CUDA" cudaload-info --needs squares)

file(GLOB about "${site}/cudaload-*.dist-info")
expect("License-Expression: MIT AND [^\n]*LGPL" cat "${about}/METADATA")
expect_notices("${about}/licenses/THIRD_PARTY_NOTICES.txt" CLI11 fmt nlohmann_json zstd lz4 libelf)

# A program that opens the driver itself.
expect("^0\n$" cudaload-run --driver sim python -c "print(__import__('ctypes').CDLL('libcuda.so.1').cuInit(0))")

run("${prefix}/bin/python" -m pip uninstall --yes cudaload)
expect("^$" find "${prefix}" -type f -path "*/environment/*cudaload*")
finish()
