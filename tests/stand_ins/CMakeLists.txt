# NVML, NVRTC and nvJitLink, and the two functions that replace dlsym and dlopen.
cudaload_require(nlohmann_json)
set(fakes ${PROJECT_SOURCE_DIR}/tests/fakes)
set(shared_libraries cudaload::nvml cudaload::nvrtc cudaload::nvjitlink)
set(static_libraries cudaload::nvml_static cudaload::nvrtc_static cudaload::nvjitlink_static)

foreach(version 11080 12020 12080 13000)
  cudaload_fake(nvrtc_${version} ${fakes}/nvrtc.c)
  target_compile_definitions(nvrtc_${version} PRIVATE FAKE_VERSION=${version})
endforeach()
# The last has no release to tell, as on Windows.
foreach(release 450.80.02 470.57.02 535.54.03 535.104.05 535)
  cudaload_fake(nvml_${release} ${fakes}/nvml.cpp)
  string(REGEX MATCHALL "[0-9]+" parts ${release}.54)
  list(POP_FRONT parts major minor)
  target_compile_definitions(nvml_${release} PRIVATE
    FAKE_RELEASE="${release}" FAKE_MAJOR=${major} FAKE_MINOR=${minor})
endforeach()
if(NOT WIN32)
  # One has its bound calls in read-only memory.
  target_link_options(nvml_535.104.05 PRIVATE LINKER:-z,now LINKER:-z,relro)
endif()

add_executable(driver_only programs/driver_only.c)
target_link_libraries(driver_only PRIVATE cudaload::static)

# These use only the public interface, and run on both kinds of library.
add_library(stand_in_tests OBJECT forwarders_test.cpp nvml_test.cpp open_test.cpp symbol_test.cpp)
if(CUDALOAD_SANITIZE)
  target_sources(stand_in_tests PRIVATE sanitizer_options.cpp)
endif()
target_link_libraries(stand_in_tests PUBLIC test_support cudaload_headers nlohmann_json::nlohmann_json)
target_precompile_headers(stand_in_tests REUSE_FROM test_support)

# A sanitizer's runtime has to be the first library, and an emulator would preload the hook itself.
if(NOT WIN32 AND NOT CUDALOAD_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  target_sources(stand_in_tests PRIVATE dynamic_linker_test.cpp)
  cudaload_fake(nvml_hook ${fakes}/nvml_hook.c)
  target_link_libraries(nvml_hook PRIVATE ${CMAKE_DL_LIBS})
  cudaload_fake(nvrtc_plugin ${fakes}/nvrtc_plugin.c)
  target_link_libraries(nvrtc_plugin PRIVATE cudaload::nvrtc)
  set_target_properties(nvrtc_plugin PROPERTIES BUILD_RPATH "$ORIGIN/compiler")
  add_executable(nvrtc_plugin_host programs/plugin_host.c)
  target_link_libraries(nvrtc_plugin_host PRIVATE ${CMAKE_DL_LIBS})
endif()

set(static_sources choice_test.cpp)
set(shared_sources "")
set(wheels ${test_downloads}/wheels)
set(headers ${CUDALOAD_DEPS_DIR}/nvml-headers/13.5 ${wheels}/nvrtc-13.5/nvidia/cu13/include
            ${wheels}/nvjitlink-13.5/nvidia/cu13/include)
set(has_headers TRUE)
foreach(folder IN LISTS headers)
  if(NOT EXISTS ${folder})
    set(has_headers FALSE)
  endif()
endforeach()

if(has_headers)
  # Before the toolkit's own, which is a system folder too.
  add_library(newest_headers INTERFACE)
  target_include_directories(newest_headers SYSTEM INTERFACE ${headers})
  list(APPEND static_sources real_search_test.cpp)
  list(APPEND shared_sources compile_test.cpp gpu_test.cpp headers_test.cpp real_linker_test.cpp)

  add_executable(nvml_report programs/nvml_report.c)
  target_link_libraries(nvml_report PRIVATE newest_headers cudaload::nvml)
  add_executable(four_libraries ${PROJECT_SOURCE_DIR}/examples/four_libraries.c)
  target_link_libraries(four_libraries PRIVATE newest_headers ${shared_libraries})
  add_executable(four_libraries_static ${PROJECT_SOURCE_DIR}/examples/four_libraries.c)
  target_link_libraries(four_libraries_static PRIVATE newest_headers ${static_libraries})
  cudaload_fake(linker_user ${fakes}/linker_user.c)
  target_link_libraries(linker_user PRIVATE ${wheels}/nvjitlink-12.9/nvidia/nvjitlink/lib/libnvJitLink.so.12)
  set_target_properties(linker_user PROPERTIES SKIP_BUILD_RPATH ON)
  set(stub ${test_downloads}/cuda-nvml-dev-13.2.51/lib/stubs/libnvidia-ml.so)
  if(EXISTS ${stub})
    add_executable(nvml_report_direct programs/nvml_report.c)
    target_link_libraries(nvml_report_direct PRIVATE newest_headers ${stub})
    set_target_properties(nvml_report_direct PROPERTIES SKIP_BUILD_RPATH ON)
    # The first nvml.h of a release may lack types that the catalog has from its last.
    file(CONFIGURE OUTPUT first_update.c CONTENT "#include <cudaload/nvml.h>\n")
    add_library(nvml_first_update OBJECT ${CMAKE_CURRENT_BINARY_DIR}/first_update.c)
    target_include_directories(nvml_first_update SYSTEM BEFORE PRIVATE
      ${test_downloads}/cuda-nvml-dev-13.2.51/targets/x86_64-linux/include)
    target_link_libraries(nvml_first_update PRIVATE cudaload_headers)
  endif()
  set(headers newest_headers)
else()
  set(headers "")
  add_test(NAME "stand_ins:NVIDIA's own libraries work" COMMAND ${CMAKE_COMMAND} -E echo
           "Skipped: this needs pip, and needs a conda client, on x86-64 Linux")
  set_tests_properties("stand_ins:NVIDIA's own libraries work" PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endif()

cudaload_test(stand_in_static_tests stand_ins SOURCES ${static_sources}
              LIBRARIES ${headers} stand_in_tests ${static_libraries})
cudaload_test(stand_in_shared_tests shared_stand_ins SOURCES ${shared_sources}
              LIBRARIES ${headers} stand_in_tests ${shared_libraries})
