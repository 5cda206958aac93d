# Each way of using cudaload, from a folder outside the checkout. Each is a CMake script.
if(CMAKE_CROSSCOMPILING OR CUDALOAD_SANITIZE OR WIN32 OR NOT CUDALOAD_INSTALL)
  return()
endif()

function(consumer_test script name)
  add_test(NAME "consume:${name}" COMMAND ${CMAKE_COMMAND}
    -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -DLIBDIR=${CMAKE_INSTALL_LIBDIR}
    -DCC=${CMAKE_C_COMPILER} -DCXX=${CMAKE_CXX_COMPILER} -DCUDA_HEADERS=${CUDALOAD_CUDA_INCLUDE_DIR}
    -DDRIVER=$<TARGET_FILE:small_driver> -DFAKES=${PROJECT_BINARY_DIR}/fakes
    -DHEADER_SETS=${test_header_sets}
    -DDEPS=${CUDALOAD_DEPS_DIR} -DHAS_TOOLKIT=${CUDALOAD_HAS_TOOLKIT} -DNVCC=${CUDALOAD_NVCC}
    ${ARGN}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake)
  set_tests_properties("consume:${name}" PROPERTIES
    LABELS consume SKIP_REGULAR_EXPRESSION "Skipped: " TIMEOUT 900)
endfunction()

consumer_test(find_package "find_package works on a prefix that has been moved")
consumer_test(fetch_content "FetchContent works from a git URL, and downloads nothing else")
consumer_test(add_subdirectory "add_subdirectory works on a git clone, from C, even with a newer toolkit")
consumer_test(pkg_config "pkg-config works from C, shared and static")
consumer_test(cpack "The CPack archive works" -DGENERATOR=TGZ)
consumer_test(cpack "The Debian package works" -DGENERATOR=DEB)
consumer_test(embed "cudaload_embed works from an installation, in a project that asks for C++14")
consumer_test(ctypes "Python's ctypes works on the C API")
consumer_test(adopt "One option for each library switches a project that links CMake's CUDA targets")
consumer_test(link_names "A folder of link names switches plain -lcuda and its kin, shared and static")
consumer_test(cuew "cuew.c that is left in a build fails the link")
consumer_test(patchelf "patchelf switches a prebuilt program")
if(TARGET cudaload::video_source AND TARGET video_clips)
  consumer_test(video_source "video_source is there with libavformat, and the rest without it")
endif()
consumer_test(header_sets "It builds against the oldest and newest headers, and serves programs of each toolkit")
if(TARGET cudaload_sim)
  consumer_test(two_files "The two files serve C, C++, a plugin, and a program with no cuda.h")
  consumer_test(first_release "A program and a plugin built with 1.0.0 run on this library")
endif()
# Four of them build the library again. The others install it, which writes a manifest into the
# build tree.
get_property(quick DIRECTORY PROPERTY TESTS)
set(slow ${quick})
list(FILTER slow INCLUDE REGEX "FetchContent|add_subdirectory|each toolkit|built with")
list(REMOVE_ITEM quick ${slow})
set_tests_properties(${slow} PROPERTIES LABELS "consume;rebuild")
set_tests_properties(${quick} PROPERTIES RESOURCE_LOCK install)
