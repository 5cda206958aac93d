# cudaload-info exits with 1 where CUDA is not usable, which is no failure of the demo.
execute_process(COMMAND "${INFO}" COMMAND_ECHO STDOUT RESULT_VARIABLE status)
if(NOT status MATCHES "^[01]$")
  message(FATAL_ERROR "cudaload-info failed: ${status}")
endif()
execute_process(COMMAND "${EXAMPLE}" COMMAND_ECHO STDOUT COMMAND_ERROR_IS_FATAL ANY)
if(status EQUAL 1 AND HAS_SIMULATOR)
  message("There is no GPU to use, so the same program now runs its kernel on the simulator.")
  execute_process(COMMAND "${CMAKE_COMMAND}" -E env CUDALOAD_DRIVER=sim CUDALOAD_SIM_REPORT=1 "${EXAMPLE}"
                  COMMAND_ECHO STDOUT COMMAND_ERROR_IS_FATAL ANY)
endif()
