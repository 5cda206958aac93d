include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

build_with_zig(x86_64-linux-musl)
set(why "[^\n]*such as musl[^\n]*\n")
set(answers "^cuInit 100: ${why}init no_driver: ${why}probe 0: ${why}symbol 0: ${why}open 0: ${why}$")
# A driver that is named is not opened either.
expect("${answers}" "${work}/driverless")
unset(ENV{CUDALOAD_DRIVER})
expect("${answers}" "${work}/driverless")
expect("^nvml 12, nvrtc 11 0.0, nvjitlink 6\n$" "${work}/three")
finish()
