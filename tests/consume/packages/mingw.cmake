include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

install_and_move()
set(mingw x86_64-w64-mingw32-g++-posix -std=c++17 -static)
run(${mingw} -shared "${SOURCE}/tests/fakes/small_driver.cpp" -o driver.dll)
run(${mingw} ${strict} ${with_stand_ins} -isystem "${CUDA_HEADERS}" "${two_files}/cudaload.cpp"
    -x c++ "${here}/program.c" -o program.exe)

set(ENV{WINEDEBUG} -all)
set(ENV{WINEPREFIX} "${SOURCE}/build/wine")
set(ENV{CUDALOAD_DRIVER} driver.dll)
expect("driver 13000" wine program.exe)
set(ENV{CUDALOAD_DRIVER} none)
expect("driver 0" wine program.exe)
finish()
