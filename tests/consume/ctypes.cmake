include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

skip_without(python3)
install_and_move()
set(example python3 "${SOURCE}/examples/from_python.py" "${prefix}/${LIBDIR}/libcudaload.so")
expect("1 device\\(s\\). cuMemAllocAsync: no" ${example})
set(ENV{CUDALOAD_DRIVER} none)
expect("no_driver: No driver is loaded" ${example})
finish()
