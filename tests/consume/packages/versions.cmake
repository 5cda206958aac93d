# vcpkg and rattler-build take a version only as it is written in the recipe.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

install_and_move()
include("${prefix}/${LIBDIR}/cmake/cudaload/cudaloadConfigVersion.cmake")
string(REPLACE "." "[.]" version "${PACKAGE_VERSION}")
expect("\"version\": \"${version}\"" cat "${SOURCE}/packaging/vcpkg/cudaload/vcpkg.json")
expect("\n  version: ${version}\n" cat "${SOURCE}/packaging/conda/recipe.yaml")
finish()
