# An overlay port, which builds the libraries of the checkout that it is in.
get_filename_component(SOURCE_PATH "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

vcpkg_cmake_configure(SOURCE_PATH "${SOURCE_PATH}" OPTIONS
  -DCUDALOAD_BUILD_TOOL=OFF -DCUDALOAD_BUILD_SIM=OFF -DCUDALOAD_BUILD_TRACE=OFF -DCUDALOAD_FETCH=OFF)
vcpkg_cmake_install()
vcpkg_cmake_config_fixup(CONFIG_PATH lib/cmake/cudaload)
vcpkg_fixup_pkgconfig()

file(REMOVE_RECURSE "${CURRENT_PACKAGES_DIR}/debug/include" "${CURRENT_PACKAGES_DIR}/debug/share"
     "${CURRENT_PACKAGES_DIR}/share/doc")
vcpkg_install_copyright(FILE_LIST "${SOURCE_PATH}/LICENSE")

# The package has both kinds of library, whatever the triplet says, and a program picks its target.
set(VCPKG_POLICY_DLLS_IN_STATIC_LIBRARY enabled)
