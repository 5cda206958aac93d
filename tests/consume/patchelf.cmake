include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

skip_without(patchelf)
install_and_move()
file(WRITE "${work}/stub.c" "void cuDriverGetVersion(void) {}")
run(${CC} -shared -Wl,-soname,libcuda.so.1 stub.c -o stub.so)
run(${CC} "-I${CUDA_HEADERS}" "${here}/program.c" stub.so -o program)
expect("libcuda[.]so[.]1" patchelf --print-needed program)

run(patchelf --replace-needed libcuda.so.1 libcudaload.so.1 program)
set(ENV{LD_LIBRARY_PATH} "${prefix}/${LIBDIR}")
expect_driver("${work}/program")
expect("^driver 0" ${CMAKE_COMMAND} -E env CUDALOAD_DRIVER=none "${work}/program")
finish()
