include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

install_and_move()
# Bazel cannot work in a folder that has a space in its name.
string(REPLACE " " "-" space "${work}")
file(COPY "${packages}/bazel_project/" "${here}/three_libraries.c" DESTINATION "${space}/project")
file(COPY "${two_files}/" DESTINATION "${space}/project/third_party/cudaload")
copy_for_two_files("${SOURCE}/examples/without_cuda_h.c")
file(COPY "${work}/without_cuda_h.c" DESTINATION "${space}/project")

# Bazel's own rules are Debian's copies, so that it can be forbidden to download anything.
run(${CMAKE_COMMAND} -E chdir "${space}/project"
    "${TOOLS}/bazel/bin/bazel" --batch "--server_javabase=${TOOLS}/bazel/lib/jvm"
    "--output_base=${space}/output" build --experimental_repository_disable_download
    --override_repository=rules_cc=/usr/share/bazel/rules/cc
    --override_repository=rules_java=/usr/share/bazel/rules/java
    --override_repository=bazel_skylib=/usr/share/bazel/tools/skylib //:own_declarations //:three)
expect_works_without_cuda_h("${space}/project/bazel-bin/own_declarations")
expect_no_libraries("${space}/project/bazel-bin/three")
run(chmod -R u+w "${space}")
file(REMOVE_RECURSE "${space}")
finish()
