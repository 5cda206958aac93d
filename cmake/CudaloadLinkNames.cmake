# Installs folders under lib/cudaload in which a linker's -l finds one of our libraries. Each name
# is a linker script, because those can bring dependencies along, and a wheel can hold no link.

function(cudaload_link_name file)
  set(script "${PROJECT_BINARY_DIR}/link_names/${file}")
  list(JOIN ARGN " " inputs)
  file(GENERATE OUTPUT "${script}" CONTENT "/* GNU ld script */\nGROUP(${inputs})\n")
  get_filename_component(folder "${file}" DIRECTORY)
  install(FILES "${script}" DESTINATION ${CMAKE_INSTALL_LIBDIR}/cudaload/${folder})
endfunction()

list(JOIN static_dependencies " " needed)
set(core_archive ../../libcudaload.a "AS_NEEDED(${needed})")

# Makes -l<name> give one of our libraries, statically or not as the folder says, after any other
# arguments.
function(cudaload_answer_to name target)
  set(archives ../../lib${target}.a ${core_archive})
  list(REMOVE_DUPLICATES archives)
  cudaload_link_name(static/lib${name}.a ${ARGN} ${archives})
  cudaload_link_name(shared/lib${name}.so ${ARGN} ../../$<TARGET_SONAME_FILE_NAME:${target}>)
endfunction()

cudaload_answer_to(cuda cudaload ../ask_for_guard.o ../../libcudaload_guard.a)
cudaload_answer_to(nvcuvid cudaload)
cudaload_answer_to(nvidia-encode cudaload)
cudaload_answer_to(nvidia-ml cudaload_nvml)
cudaload_answer_to(nvrtc cudaload_nvrtc)
cudaload_answer_to(nvJitLink cudaload_nvjitlink)

# Our own names with no shared library beside them, for `pkg-config --static`.
foreach(target cudaload cudaload_nvml cudaload_nvrtc cudaload_nvjitlink)
  cudaload_link_name(archives/lib${target}.a ../../lib${target}.a)
endforeach()
