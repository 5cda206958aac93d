# The tests, fakes and programs that depend on ELF and the dynamic linker.

list(APPEND static_sources catalog_test.cpp driver_gpu_test.cpp hosts_test.cpp parsers_test.cpp search_test.cpp)
list(APPEND shared_sources dynamic_linker_test.cpp recovery_test.cpp)

cudaload_fake(calling_back_driver ${fakes}/calling_back_driver.c)
cudaload_fake(plain_driver ${fakes}/plain_driver.c)
cudaload_fake(plain_stub ${fakes}/plain_driver.c)
target_compile_definitions(plain_stub PRIVATE FAKE_VERSION=0)
cudaload_fake(incomplete_driver ${fakes}/plain_driver.c)
target_compile_definitions(incomplete_driver PRIVATE FAKE_MISSING_IMPORT)

# These replace malloc, set limits or choose their own runtime, as a sanitizer or an emulator does.
if(NOT CUDALOAD_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND static_sources confinement_test.cpp shortage_test.cpp)
  add_executable(starved programs/starved.c)
  target_link_libraries(starved PRIVATE cudaload::cudaload)
  include(CheckLinkerFlag)
  function(confined_program name)
    check_linker_flag(CXX "${ARGN}" CUDALOAD_LINKS_${name})
    if(CUDALOAD_LINKS_${name})
      add_executable(${name} programs/confined.c)
      target_link_libraries(${name} PRIVATE cudaload::static)
      target_link_options(${name} PRIVATE ${ARGN})
    endif()
  endfunction()
  confined_program(confined)
  confined_program(confined_asan -fsanitize=address)
  # The linker warns that such a program cannot open libraries safely, which is the point.
  confined_program(confined_static -static LINKER:--no-fatal-warnings)
endif()

if(CUDALOAD_HAS_TOOLKIT)
  set(images "")
  set(code -gencode arch=compute_75,code=sm_75)
  foreach(image "sm_75.cubin;-cubin;${code}" "sm_75.fatbin;-fatbin;${code}" "sm_75.ptx;-ptx;-arch=compute_75"
          "mixed.fatbin;-fatbin;${code};-gencode;arch=compute_80,code=sm_80;-gencode;arch=compute_86,code=compute_86")
    list(POP_FRONT image name)
    list(APPEND images ${PROJECT_BINARY_DIR}/images/${name})
    add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/images/${name} DEPENDS programs/image.cu VERBATIM
      COMMAND ${CMAKE_CUDA_COMPILER} ${image} -o ${PROJECT_BINARY_DIR}/images/${name}
              ${CMAKE_CURRENT_SOURCE_DIR}/programs/image.cu)
  endforeach()
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/images)
  list(APPEND static_sources ${images})
endif()

function(driver_path_program name library tags)
  add_executable(${name} programs/driver_path.c)
  target_link_libraries(${name} PRIVATE ${library})
  target_link_options(${name} PRIVATE LINKER:--${tags}-new-dtags)
  set_target_properties(${name} PROPERTIES BUILD_RPATH "$ORIGIN/driver")
endfunction()
driver_path_program(driver_path_shared cudaload::cudaload enable)
driver_path_program(driver_path_static cudaload::static enable)
driver_path_program(driver_path_rpath cudaload::cudaload disable)

if(TARGET cudaload_libelf)
  add_executable(needy_stripped programs/needy.c)
  add_executable(needy_static programs/needy.c)
  add_library(needy_plugin MODULE programs/needy.c)
  add_library(needy_objects STATIC ${fakes}/dependency.c programs/needy.c)
  target_link_libraries(needy_stripped PRIVATE cudaload::cudaload -s)
  target_link_libraries(needy_static PRIVATE cudaload::static)
  set(folder ${PROJECT_BINARY_DIR}/needy)
  foreach(kind stripped static plugin objects)
    set_target_properties(needy_${kind} PROPERTIES PREFIX "" OUTPUT_NAME ${kind}
      RUNTIME_OUTPUT_DIRECTORY ${folder} LIBRARY_OUTPUT_DIRECTORY ${folder} ARCHIVE_OUTPUT_DIRECTORY ${folder})
  endforeach()
endif()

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
