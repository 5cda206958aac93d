include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

install_and_move()
file(COPY "${two_files}/cudaload.cpp" "${two_files}/cudaload.h" DESTINATION "${work}")
run(${CXX} -std=c++17 -c -fPIC ${strict} ${with_stand_ins} cudaload.cpp)
expect_no("_GLOBAL__sub_I" nm cudaload.o)

function(link program)
  run(${CXX} ${ARGN} cudaload.o -ldl -pthread -o ${program})
endfunction()

link(plain "-I${CUDA_HEADERS}" -x c "${here}/program.c" -x none)
expect_driver("${work}/plain")
expect_failure("multiple definition of .cuewInit|duplicate symbol: cuewInit"
               ${CC} "${here}/cuew_project/cuew.c" cudaload.o -shared -fPIC)
link(three -x c "${here}/three_libraries.c" -x none)
expect_three_libraries("${work}/three")

copy_for_two_files("${SOURCE}/examples/without_cuda_h.c")
link(own_declarations ${strict} -x c without_cuda_h.c -x none)
expect_works_without_cuda_h("${work}/own_declarations")

# After cuda.h, the header has the C++ API and the table.
copy_for_two_files("${here}/project/use_cuda.cpp")
link(libplugin.so -std=c++17 -shared -fPIC ${strict} -isystem "${CUDA_HEADERS}" -include cuda.h use_cuda.cpp)
run(${CXX} "${here}/project/main.cpp" ./libplugin.so -o host)
expect_driver("${work}/host")
expect_plugin_hides_cudaload("${work}/libplugin.so")
finish()
