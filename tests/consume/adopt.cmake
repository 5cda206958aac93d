include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

if(NOT HAS_TOOLKIT)
  message("Skipped: this needs the CUDA toolkit")
  finish()
endif()
install_and_move()

# Each option names `start`, then one of the four names, then `end`.
function(switch_and_install start names end)
  set(targets cuda_driver nvml nvrtc nvJitLink)
  foreach(target name IN ZIP_LISTS targets names)
    list(APPEND options "-DCUDA_${target}_LIBRARY=${prefix}/${LIBDIR}/${start}${name}${end}")
  endforeach()
  build_project(adopter ${options} ${ARGN})
  file(REMOVE_RECURSE "${work}/installed")
  run(${CMAKE_COMMAND} --install build --prefix installed)
endfunction()

function(expect_switched folder)
  expect_no("libnv" ldd "${folder}/three")
  expect_three_libraries("${folder}/three")
  foreach(program direct through_nvrtc)
    expect_no("libcuda[.]so" ldd "${folder}/${program}")
    expect_driver("${folder}/${program}")
    expect("^driver 0" ${CMAKE_COMMAND} -E env CUDALOAD_DRIVER=none "${folder}/${program}")
  endforeach()
endfunction()

switch_and_install(libcuda "load;load_nvml;load_nvrtc;load_nvjitlink" .so
                   -DCMAKE_INSTALL_RPATH_USE_LINK_PATH=ON)
expect_switched("${work}/build")
expect_switched("${work}/installed/bin")

switch_and_install(cudaload/static/lib "cuda;nvidia-ml;nvrtc;nvJitLink" .a)
file(REMOVE_RECURSE "${prefix}")
expect_switched("${work}/installed/bin")
finish()
