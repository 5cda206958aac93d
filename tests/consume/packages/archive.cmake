include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

install_and_move()
file(GLOB_RECURSE binaries "${prefix}/bin/*" "${prefix}/lib/*.so.1" "${prefix}/lib/cudaload/auditor.so")
run(readelf --dynamic --version-info ${binaries})
string(REGEX MATCHALL "GLIBC_2[.][0-9]+" versions "${output}")
list(SORT versions COMPARE NATURAL)
list(GET versions -1 newest)
string(REPLACE GLIBC_ "" newest ${newest})
if(newest VERSION_GREATER 2.17 OR output MATCHES "libstdc[+][+]|libzstd|liblz4|path: [^\n]*[[:]/")
  message(FATAL_ERROR "The release needs more than glibc 2.17, or a folder of this machine:\n${output}")
endif()
expect_no("${TOOLS}|/tmp/" cat "${prefix}/lib/pkgconfig/cudaload.pc" "${prefix}/lib/cmake/cudaload/cudaloadConfig.cmake")
expect_notices("${prefix}/share/doc/cudaload/THIRD_PARTY_NOTICES.txt" CLI11 fmt nlohmann_json zstd lz4 libelf)

# The compiler's own copy of glibc 2.17 runs the tool, and a kernel on the simulator.
set(toolchain "${TOOLS}/glibc-2.17")
set(sysroot "${toolchain}/x86_64-conda-linux-gnu/sysroot")
run("${toolchain}/bin/x86_64-conda-linux-gnu-gcc" "-I${CUDA_HEADERS}" "${SOURCE}/examples/drop_in.c"
    "-L${prefix}/lib" -lcudaload -o squares)
foreach(program "${prefix}/bin/cudaload-info" squares)
  run("${toolchain}/bin/patchelf" --set-interpreter "${sysroot}/lib64/ld-2.17.so" "${program}")
endforeach()
set(on_old_glibc ${CMAKE_COMMAND} -E env CUDALOAD_DRIVER=sim
    "LD_LIBRARY_PATH=${sysroot}/lib64:${toolchain}/lib:${prefix}/lib")
expect("SIMULATED" ${on_old_glibc} "${prefix}/bin/cudaload-info")
expect("add up to 5559680" ${on_old_glibc} ./squares)
finish()
