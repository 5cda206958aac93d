include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

build_with_zig(aarch64-macos)
foreach(program driverless three)
  expect("Mach-O 64-bit arm64 executable" file ${program})
  run(grep --quiet "built for macOS" ${program})
endforeach()
finish()
