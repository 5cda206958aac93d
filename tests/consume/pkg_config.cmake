include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

skip_without(pkg-config)
install_and_move()
set(ENV{PKG_CONFIG_PATH} "${prefix}/${LIBDIR}/pkgconfig")

function(compile program pkg_config_option)
  run(pkg-config --cflags --libs ${pkg_config_option} cudaload)
  separate_arguments(flags UNIX_COMMAND "${output}")
  run(${CC} -std=c99 "${here}/program.c" ${flags} -o ${program})
endfunction()

compile(shared "")
expect_driver(${CMAKE_COMMAND} -E env "LD_LIBRARY_PATH=${prefix}/${LIBDIR}" "${work}/shared")

file(REMOVE "${prefix}/${LIBDIR}/libcudaload.so")
compile(static --static)
expect_driver("${work}/static")
finish()
