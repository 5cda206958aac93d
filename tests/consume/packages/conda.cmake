include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

# conda's compilers cannot build in a folder that has a space in its name.
string(REPLACE " " "-" output_folder "${work}")
foreach(variable CC CXX CUDALOAD_DRIVER)
  unset(ENV{${variable}})
endforeach()
set(ENV{CUDALOAD_CMAKE_OPTIONS} -DCMAKE_CXX_FLAGS_RELEASE=-O0)
set(ENV{PATH} "$ENV{PATH}:${TOOLS}/recipes/bin")
expect("SIMULATED" rattler-build build --recipe "${SOURCE}/packaging/conda" --channel conda-forge
       --output-dir "${output_folder}")
file(REMOVE_RECURSE "${output_folder}")
finish()
