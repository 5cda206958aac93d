cudaload_require(CLI11)

add_executable(cudaload-run choice.cpp environment.cpp main.cpp ../support/values.cpp
               $<TARGET_OBJECTS:cudaload_trace_settings>)
target_include_directories(cudaload-run PRIVATE ..)
target_compile_definitions(cudaload-run PRIVATE CUDALOAD_VERSION="${PROJECT_VERSION}")
target_link_libraries(cudaload-run PRIVATE cudaload::cudaload CLI11::CLI11 ${CMAKE_DL_LIBS})
cudaload_harden(cudaload-run)
cudaload_carry_runtime(cudaload-run)
add_dependencies(cudaload-run cudaload_trace)
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(cudaload-run PROPERTIES INSTALL_RPATH $ORIGIN/${to_libraries})
if(CUDALOAD_INSTALL)
  install(TARGETS cudaload-run)
endif()

# What it puts into programs has a folder of its own, in which no search looks.
function(cudaload_run_part target kind source folder)
  add_library(${target} ${kind} ${source})
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON
    LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:cudaload>/${folder})
  # A sanitizer's runtime is not in the auditor's namespace.
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
  cudaload_harden(${target})
  add_dependencies(cudaload-run ${target})
  if(CUDALOAD_INSTALL)
    install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/${folder})
  endif()
endfunction()

cudaload_run_part(cudaload_auditor MODULE auditor.c cudaload)
set_target_properties(cudaload_auditor PROPERTIES PREFIX "" OUTPUT_NAME auditor)
target_include_directories(cudaload_auditor PRIVATE ..)
target_compile_definitions(cudaload_auditor PRIVATE _GNU_SOURCE)
target_link_libraries(cudaload_auditor PRIVATE ${CMAKE_DL_LIBS})

# `key` is one of libraries.h, and `library` has the forwarders.
function(cudaload_facade key name library)
  cudaload_run_part(cudaload_real_${key} SHARED facade.c cudaload/placeholders)
  cudaload_run_part(cudaload_facade_${key} SHARED facade.c cudaload)
  # Tools that check a package, such as auditwheel, have to find all that it needs with no auditor.
  set_target_properties(cudaload_facade_${key} PROPERTIES OUTPUT_NAME ${name} SOVERSION 1
    INSTALL_RPATH "$ORIGIN/..;$ORIGIN/placeholders")
  target_link_libraries(cudaload_facade_${key} PRIVATE ${library} cudaload_real_${key})
  # Once it is closed, the real library would answer to its name.
  target_link_options(cudaload_facade_${key} PRIVATE LINKER:--no-as-needed LINKER:-z,nodelete)
endfunction()

cudaload_facade(CUDA cuda cudaload::cudaload)
cudaload_facade(NVML nvidia-ml cudaload::nvml)
cudaload_facade(NVCUVID nvcuvid cudaload::cudaload)
cudaload_facade(NVENC nvidia-encode cudaload::cudaload)
