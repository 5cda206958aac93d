# Shortens a build that has tests. The libraries keep the optimization that users get.

# Most of their code is CLI11's and the JSON library's, and none of it is in a hurry.
foreach(program cudaload-info cudaload-run decode_file)
  if(TARGET ${program})
    target_compile_options(${program} PRIVATE
      $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-O1>)
  endif()
endforeach()

# Catch2 is a target only where it is built from its source. As one file it would compile as fast,
# but MinGW would take many times as long to link each program.
if(TARGET Catch2)
  target_precompile_headers(Catch2 PRIVATE <algorithm> <chrono> <map> <memory> <sstream> <string> <vector>)
endif()
