# Looks for the folder with cuda.h. The installed package uses this too.

find_program(CUDALOAD_NVCC nvcc DOC "NVIDIA's compiler, whose toolkit has cuda.h")
mark_as_advanced(CUDALOAD_NVCC)
set(cudaload_toolkits ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_PATH ENV CUDA_HOME)
if(CUDALOAD_NVCC)
  get_filename_component(cudaload_nvcc_folder "${CUDALOAD_NVCC}" REALPATH)
  get_filename_component(cudaload_nvcc_folder "${cudaload_nvcc_folder}" DIRECTORY)
  list(APPEND cudaload_toolkits "${cudaload_nvcc_folder}/..")
endif()
find_path(CUDALOAD_CUDA_INCLUDE_DIR cuda.h
          HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}
                ${cudaload_toolkits} ${cudaload_wheels}
          PATHS /usr/local/cuda /opt/cuda ${cudaload_built_with}
          PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include
          NO_CMAKE_FIND_ROOT_PATH DOC "The folder with cuda.h")
