cudaload_require(CLI11)
cudaload_require(fmt)
cudaload_require(nlohmann_json)

add_executable(cudaload-info facts.cpp main.cpp needs.cpp print.cpp symbols.cpp video.cpp)
cudaload_find_libelf()
if(TARGET cudaload_libelf)
  target_sources(cudaload-info PRIVATE imports_libelf.cpp)
  target_link_libraries(cudaload-info PRIVATE cudaload_libelf)
else()
  target_sources(cudaload-info PRIVATE imports_unavailable.cpp)
endif()
target_include_directories(cudaload-info PRIVATE ..)
target_compile_definitions(cudaload-info PRIVATE CUDALOAD_VERSION="${PROJECT_VERSION}")
# Static, so that the one file can be copied to a machine that has trouble.
target_link_libraries(cudaload-info PRIVATE
  cudaload::nvml_static cudaload::nvrtc_static cudaload::nvjitlink_static
  CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json)
cudaload_harden(cudaload-info)
cudaload_carry_runtime(cudaload-info)
if(CUDALOAD_INSTALL)
  install(TARGETS cudaload-info)
endif()
