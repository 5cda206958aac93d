include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

install_and_move()
set(folder "${prefix}/${LIBDIR}")
# A build may name a library twice.
set(program "-I${CUDA_HEADERS}" "${here}/program.c" -lcuda -lnvcuvid -lnvidia-encode -lcuda)
set(three "${here}/three_libraries.c" -lnvidia-ml -lnvrtc -lnvJitLink)

# Each is preferred to a library of the same name that comes later on the path.
file(WRITE "${work}/stub.c" "int cuDriverGetVersion(void) { return 34; }")
run(${CC} -shared stub.c -o libcuda.so)

find_linkers()
foreach(linker IN LISTS linkers)
  set(shared -fuse-ld=${linker} "-L${folder}/cudaload/shared" -L. "-Wl,-rpath,${folder}")
  run(${CC} ${shared} ${program} -o shared)
  expect_driver("${work}/shared")
  run(${CC} ${shared} ${three} -o three_shared)
  expect_three_libraries("${work}/three_shared")

  set(static -fuse-ld=${linker} "-L${folder}/cudaload/static" -L.)
  run(${CC} ${static} ${program} -o static)
  expect_driver("${work}/static")
  run(${CC} ${static} ${three} -o three_static)
  expect_three_libraries("${work}/three_static")
  expect_no("NEEDED[^\n]*lib(cuda|nv)" readelf -d static three_static)
endforeach()

if(HAS_TOOLKIT)
  # nvcc gives the libraries to its own linker too, and cannot pass on a folder with a space.
  file(CREATE_LINK "${folder}" "${work}/lib" SYMBOLIC)
  foreach(kind static shared)
    run(${NVCC} -rdc=true -x cu "${here}/program.c" -Llib/cudaload/${kind} -lcuda -Xlinker -rpath=lib -o by_nvcc)
    expect_driver("${work}/by_nvcc")
  endforeach()
endif()
finish()
