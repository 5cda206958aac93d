add_library(sim_forms STATIC forms.cpp operands.cpp)
target_include_directories(sim_forms PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(sim_forms PUBLIC fmt::fmt-header-only)
add_executable(sim_samples samples.cpp)
target_link_libraries(sim_samples PRIVATE sim_forms cudaload::cudaload)
add_dependencies(sim_samples cudaload_sim)

cudaload_test(sim_ptx_tests sim SOURCES bugs_test.cpp loading_test.cpp results_test.cpp
              LIBRARIES sim_forms cudaload::cudaload cudaload::sim)
add_dependencies(sim_ptx_tests sim_samples gpu_or_cpu)

# The engine without the model, for what the driver API does not show.
add_library(sim_engine STATIC $<TARGET_OBJECTS:cudaload_sim_ptx> $<TARGET_OBJECTS:cudaload_common>)
target_link_libraries(sim_engine PUBLIC sim_forms cudaload_headers cudaload_zstd cudaload_lz4
                     )
cudaload_test(sim_engine_tests sim SOURCES engine_test.cpp LIBRARIES sim_engine)

if(CUDALOAD_SANITIZE MATCHES fuzzer-no-link)
  add_executable(fuzz_ptx fuzz.cpp)
  target_link_options(fuzz_ptx PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_ptx OBJECT EXCLUDE_FROM_ALL fuzz.cpp)
endif()
target_link_libraries(fuzz_ptx PRIVATE sim_engine)

# The tests find their files in the build tree, which may have been moved to a machine with a GPU.
set(folder ${PROJECT_BINARY_DIR}/samples)
foreach(file kernels/plain.cu kernels/libraries.cu kernels/talk.cu recorded/forms.txt
             recorded/plain.txt recorded/libraries.txt)
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${folder}/${name} COPYONLY)
endforeach()

# Compiles a file of kernels into samples/<output>, by the command that follows.
function(cudaload_sample output source)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/kernels/${source})
  add_custom_command(OUTPUT ${folder}/${output} COMMAND ${ARGN} -o ${folder}/${output} ${source}
                     DEPENDS ${source} kernels/sample.cuh VERBATIM)
  target_sources(sim_samples PRIVATE ${folder}/${output})
endfunction()

if(CUDALOAD_HAS_TOOLKIT)
  # A GPU's compiler may otherwise fuse a product with a sum, which changes the last bit.
  set(nvcc ${CMAKE_CUDA_COMPILER} -std=c++17 -arch=compute_80 --fmad=false)
  cudaload_sample(plain.fatbin plain.cu ${nvcc} --fatbin)
  cudaload_sample(plain_debug.ptx plain.cu ${nvcc} --ptx -G)
  cudaload_sample(libraries.ptx libraries.cu ${nvcc} --ptx -lineinfo)
  cudaload_sample(libraries_debug.ptx libraries.cu ${nvcc} --ptx -G)
  cudaload_sample(race.ptx race.cu ${nvcc} --ptx -lineinfo)
  cudaload_sample(talk.ptx talk.cu ${nvcc} --ptx)
  find_program(CUDALOAD_CLANG clang++)
  if(CUDALOAD_CLANG)
    cudaload_sample(plain_clang.ptx plain.cu ${CUDALOAD_CLANG} -std=c++17 -O2 -S -w -ffp-contract=off
                    --cuda-device-only --cuda-gpu-arch=sm_70 -nocudainc -nocudalib
                    -Xclang -target-feature -Xclang +ptx63)
  endif()
endif()
