# Runs each benchmark program beside this script. They print each ratio beside its target.
file(GLOB programs "${CMAKE_CURRENT_LIST_DIR}/bench_*")
foreach(program IN LISTS programs)
  cmake_path(GET program FILENAME name)
  message("${name}")
  execute_process(COMMAND "${program}" COMMAND_ERROR_IS_FATAL ANY)
endforeach()
