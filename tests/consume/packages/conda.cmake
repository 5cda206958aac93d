include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

clone_sources("${plain_work}/clone")
foreach(variable CC CXX CUDALOAD_DRIVER)
  unset(ENV{${variable}})
endforeach()
set(ENV{CUDALOAD_CMAKE_OPTIONS} -DCMAKE_CXX_FLAGS_RELEASE=-O0)
set(ENV{PATH} "$ENV{PATH}:${TOOLS}/recipes/bin")
expect("SIMULATED" rattler-build build --recipe "${plain_work}/clone/packaging/conda"
       --channel conda-forge --output-dir "${plain_work}/output")

file(GLOB package "${plain_work}/output/linux-64/*.conda")
file(ARCHIVE_EXTRACT INPUT "${package}" DESTINATION "${work}/package")
file(GLOB information "${work}/package/info-*")
file(ARCHIVE_EXTRACT INPUT "${information}" DESTINATION "${work}/package")
file(GLOB_RECURSE notices "${work}/package/info/licenses/THIRD_PARTY_NOTICES.txt")
expect_notices("${notices}" CLI11 fmt nlohmann_json libelf)
finish()
