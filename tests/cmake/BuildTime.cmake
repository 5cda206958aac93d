# Shortens a build that has tests. The libraries keep the optimization that users get.

# Most of their code is CLI11's and the JSON library's, and none of it is in a hurry.
foreach(program cudaload-info cudaload-run decode_file)
  if(TARGET ${program})
    target_compile_options(${program} PRIVATE
      $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-O1>)
  endif()
endforeach()

# Where Catch2 is built from its source, each of a hundred small files would read the same headers.
if(TARGET Catch2)
  set_target_properties(Catch2 PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
