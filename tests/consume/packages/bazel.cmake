include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

install_and_move()
set(project "${plain_work}/project")
copy_for_two_files("${SOURCE}/examples/without_cuda_h.c")
file(COPY "${packages}/bazel_project/" "${here}/three_libraries.c" "${work}/without_cuda_h.c"
     DESTINATION "${project}")
file(COPY "${two_files}/" DESTINATION "${project}/third_party/cudaload")

function(bazel_build)
  run(${CMAKE_COMMAND} -E chdir "${project}"
      "${TOOLS}/bazel/bin/bazel" --batch "--server_javabase=${TOOLS}/bazel/lib/jvm"
      "--output_base=${plain_work}/output" build --experimental_repository_disable_download ${ARGN})
endfunction()

# Bazel's own rules are Debian's copies, so that it can be forbidden to download anything.
bazel_build(//:three --override_repository=rules_cc=/usr/share/bazel/rules/cc
            --override_repository=rules_java=/usr/share/bazel/rules/java
            --override_repository=bazel_skylib=/usr/share/bazel/tools/skylib)
expect_no_libraries("${project}/bazel-bin/three")

# With modules, Bazel wants each one that its own tools name. A C++ build uses few of them.
set(modules "${plain_work}/modules")
file(COPY /usr/share/bazel/rules/cc/cc DESTINATION "${modules}/rules_cc")
file(COPY /usr/share/bazel/rules/java/java DESTINATION "${modules}/rules_java")
file(GLOB platforms "${TOOLS}/bazel/share/bazel/install/*/platforms")
file(COPY ${platforms} DESTINATION "${modules}")
foreach(name platforms protobuf rules_cc rules_java rules_license rules_proto rules_python zlib)
  file(WRITE "${modules}/${name}/MODULE.bazel" "module(name = \"${name}\")\n")
  file(WRITE "${modules}/${name}/WORKSPACE" "")
  list(APPEND overrides "--override_module=${name}=${modules}/${name}")
endforeach()
file(WRITE "${project}/WORKSPACE.bzlmod" "")
bazel_build(//:own_declarations --enable_bzlmod "--registry=file://${modules}" ${overrides})
expect_works_without_cuda_h("${project}/bazel-bin/own_declarations")

run(chmod -R u+w "${plain_work}")
finish()
