include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

install_and_move()
clone_sources(clone)
run(${CMAKE_COMMAND} -DOUT=subprojects/cudaload -P clone/src/amalgamation/generate.cmake)
run(diff --recursive subprojects/cudaload "${two_files}")

file(COPY "${packages}/meson_project/meson.build" "${here}/three_libraries.c" DESTINATION "${work}")
copy_for_two_files("${SOURCE}/examples/without_cuda_h.c")
run(meson setup --wrap-mode=nodownload --buildtype=plain --werror build)
run(meson compile -C build)
expect_works_without_cuda_h("${work}/build/own_declarations")
expect_no_libraries("${work}/build/three")
finish()
