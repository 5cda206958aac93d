include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

skip_without(pkg-config)
install_and_move()
set(ENV{PKG_CONFIG_PATH} "${prefix}/${LIBDIR}/pkgconfig")

macro(get_flags)
  run(pkg-config ${ARGN})
  separate_arguments(flags UNIX_COMMAND "${output}")
endmacro()

function(compile program pkg_config_option)
  get_flags(--cflags --libs ${pkg_config_option} cudaload)
  run(${CC} -std=c99 "-I${CUDA_HEADERS}" "${here}/program.c" ${flags} -o ${program})
  get_flags(--libs ${pkg_config_option} cudaload_nvml cudaload_nvrtc cudaload_nvjitlink)
  run(${CC} "${here}/three_libraries.c" ${flags} -o three_${program})
endfunction()

compile(shared "")
expect_driver(${CMAKE_COMMAND} -E env "LD_LIBRARY_PATH=${prefix}/${LIBDIR}" "${work}/shared")
expect_three_libraries("LD_LIBRARY_PATH=${prefix}/${LIBDIR}" "${work}/three_shared")

compile(static --static)
expect_no("NEEDED[^\n]*libcudaload" readelf -d static three_static)
expect_driver("${work}/static")
expect_three_libraries("${work}/three_static")

# The user's own cuda.h is taken wherever it is named, and that of this build only for want of one.
file(WRITE "${work}/own/cuda.h" "#error The user's own\n")
get_flags(--cflags cudaload)
expect_failure("The user's own" ${CC} ${flags} -Iown -c "${here}/program.c")
get_flags(--cflags --define-variable=cuda_includedir=own cudaload)
expect_failure("The user's own" ${CC} ${flags} -c "${here}/program.c")
expect_no("${DEPS}|${BUILD}" pkg-config --cflags cudaload)

get_flags(--cflags --libs --static cudaload)
expect_failure("remove_cuew_from_the_build"
               ${CC} "-I${CUDA_HEADERS}" "${here}/program.c" "${here}/cuew_project/cuew.c" ${flags})
finish()
