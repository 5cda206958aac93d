# The tests, fakes and programs that depend on ELF and the dynamic linker.

list(APPEND static_sources catalog_test.cpp driver_gpu_test.cpp hosts_test.cpp parsers_test.cpp search_test.cpp)
list(APPEND shared_sources dynamic_linker_test.cpp)

cudaload_fake(calling_back_driver ${fakes}/calling_back_driver.c)
cudaload_fake(dlsym_hook ${fakes}/dlsym_hook.c)

function(driver_path_program name library tags)
  add_executable(${name} programs/driver_path.c)
  target_link_libraries(${name} PRIVATE ${library})
  target_link_options(${name} PRIVATE LINKER:--${tags}-new-dtags)
  set_target_properties(${name} PROPERTIES BUILD_RPATH "$ORIGIN/driver")
endfunction()
driver_path_program(driver_path_shared cudaload::cudaload enable)
driver_path_program(driver_path_static cudaload::static enable)
driver_path_program(driver_path_rpath cudaload::cudaload disable)

add_executable(own_shim programs/own_shim.c)
target_link_libraries(own_shim PRIVATE cudaload::static)

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CUDALOAD_SANITIZE MATCHES fuzzer-no-link)
  add_executable(fuzz_parsers programs/fuzz_parsers.cpp)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_parsers OBJECT EXCLUDE_FROM_ALL programs/fuzz_parsers.cpp)
endif()
target_include_directories(fuzz_parsers PRIVATE .. ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fuzz_parsers PRIVATE cudaload::static)

# An example as it would be without cudaload, to show what it changes.
if(CUDALOAD_HAS_TOOLKIT AND TARGET CUDA::cuda_driver)
  add_executable(drop_in_on_libcuda ${PROJECT_SOURCE_DIR}/examples/drop_in.c)
  target_link_libraries(drop_in_on_libcuda PRIVATE CUDA::cuda_driver)
  set_target_properties(drop_in_on_libcuda PROPERTIES SKIP_BUILD_RPATH ON)
endif()
