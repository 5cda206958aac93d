function(cudaload_example name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE cudaload::cudaload)
endfunction()

cudaload_example(gpu_or_cpu gpu_or_cpu.cpp)
cudaload_example(drop_in drop_in.c)
cudaload_example(memory_budget memory_budget.cpp)
cudaload_example(without_cuda_h without_cuda_h.c)
if(CUDALOAD_HAS_TOOLKIT)
  cudaload_example(with_cudart with_cudart.cu)
endif()

add_subdirectory(raii)
add_subdirectory(video)

if(CUDALOAD_BUILD_TOOL)
  add_custom_target(demo USES_TERMINAL VERBATIM
    COMMAND ${CMAKE_COMMAND} -DINFO=$<TARGET_FILE:cudaload-info> -DEXAMPLE=$<TARGET_FILE:gpu_or_cpu>
            -DHAS_SIMULATOR=$<TARGET_EXISTS:cudaload_sim> -P ${CMAKE_CURRENT_SOURCE_DIR}/demo.cmake
    DEPENDS cudaload-info gpu_or_cpu)
  if(TARGET cudaload_sim)
    add_dependencies(demo cudaload_sim)
  endif()
endif()
