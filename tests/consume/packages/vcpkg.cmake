include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

clone_sources("${plain_work}/clone")
set(root "${plain_work}/vcpkg")
file(COPY "${TOOLS}/recipes/share/vcpkg/" DESTINATION "${root}")
set(ENV{VCPKG_FORCE_SYSTEM_BINARIES} 1)
set(ENV{VCPKG_DISABLE_METRICS} 1)
run("${TOOLS}/recipes/bin/vcpkg" install cudaload "--vcpkg-root=${root}" --no-downloads
    --binarysource=clear "--overlay-ports=${plain_work}/clone/packaging/vcpkg" --enforce-port-checks)
build_project(project --toolchain "${root}/scripts/buildsystems/vcpkg.cmake"
              "-DCUDALOAD_CUDA_INCLUDE_DIR=${CUDA_HEADERS}")
expect_project_works()
finish()
