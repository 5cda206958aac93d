# Install rules, the CMake package and the pkg-config file. An installation can be moved.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cudaload)

install(TARGETS cudaload cudaload_static cudaload_headers EXPORT cudaload)
install(DIRECTORY include/cudaload TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
include(CudaloadNotices)

# Making the two files takes a moment, so it is done as they are installed and is never out of date.
set(amalgamation "${PROJECT_BINARY_DIR}/amalgamation")
install(CODE "
  execute_process(COMMAND \"${CMAKE_COMMAND}\" \"-DOUT=${amalgamation}\"
                  -P \"${PROJECT_SOURCE_DIR}/src/amalgamation/generate.cmake\" RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR \"The amalgamation could not be generated.\")
  endif()")
install(DIRECTORY "${amalgamation}" DESTINATION ${CMAKE_INSTALL_DATADIR}/cudaload)

# A cuda.h that was downloaded for this build is not there for the package's users.
set(lasting_cuda_headers "")
string(FIND "${CUDALOAD_CUDA_INCLUDE_DIR}" "${CUDALOAD_DEPS_DIR}/" in_downloads)
string(FIND "${CUDALOAD_CUDA_INCLUDE_DIR}" "${CMAKE_BINARY_DIR}/" in_build)
if(CUDALOAD_CUDA_INCLUDE_DIR AND NOT in_downloads EQUAL 0 AND NOT in_build EQUAL 0)
  set(lasting_cuda_headers "${CUDALOAD_CUDA_INCLUDE_DIR}")
endif()

# A wheel is for other machines. An installation is often used beside its build tree.
set(config_cuda_headers "${CUDALOAD_CUDA_INCLUDE_DIR}")
if(SKBUILD)
  set(config_cuda_headers "")
  set(lasting_cuda_headers "")
endif()

install(EXPORT cudaload NAMESPACE cudaload:: FILE cudaloadTargets.cmake
        DESTINATION ${package_folder})
configure_file(cmake/cudaloadConfig.cmake.in cudaloadConfig.cmake @ONLY)
write_basic_package_version_file(cudaloadConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/cudaloadConfig.cmake
              ${PROJECT_BINARY_DIR}/cudaloadConfigVersion.cmake cmake/CudaloadFindCudaHeader.cmake
              cmake/CudaloadEmbed.cmake cmake/CudaloadVideoSource.cmake
        DESTINATION ${package_folder})

# What libcudaload.a has to be linked with.
set(static_dependencies ${CUDALOAD_CXX_RUNTIME} ${CMAKE_DL_LIBS} pthread)
list(REMOVE_DUPLICATES static_dependencies)
list(TRANSFORM static_dependencies PREPEND -l REGEX "^[^/]+$")
include(CudaloadPkgConfig)
if(CUDALOAD_ELF)
  include(CudaloadLinkNames)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_CONTACT "The cudaload authors")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  include(CPack)
endif()
