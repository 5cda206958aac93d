cudaload_require(fmt)

cudaload_test(fmt_tests fmt SOURCES loader_test.cpp layers_test.cpp
              LIBRARIES cudaload::cudaload cudaload::sim fmt::fmt-header-only)
if(TARGET cudaload_video_headers)
  target_sources(fmt_tests PRIVATE video_test.cpp)
  target_link_libraries(fmt_tests PRIVATE cudaload_video_headers)
endif()
