# What makes a link fail that still has cuew in it.

# The guard works only as a part of the user's own module, so it has an archive to itself.
add_library(cudaload_guard STATIC ../${guard})
add_library(cudaload_ask_for_guard OBJECT ask_for_guard.c)
set_target_properties(cudaload_guard cudaload_ask_for_guard PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
  INTERPROCEDURAL_OPTIMIZATION OFF UNITY_BUILD OFF)
set_target_properties(cudaload_guard PROPERTIES EXPORT_NAME guard)
if(CUDALOAD_INSTALL)
  install(TARGETS cudaload_guard EXPORT cudaload)
endif()
if(CUDALOAD_INSTALL AND CUDALOAD_ELF)
  install(FILES $<TARGET_OBJECTS:cudaload_ask_for_guard> RENAME ask_for_guard.o
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/cudaload)
endif()

if(CUDALOAD_PLATFORM STREQUAL glibc)
  # Old assemblers do not know its relocation.
  include(CheckCSourceCompiles)
  check_c_source_compiles("#include \"${CMAKE_CURRENT_SOURCE_DIR}/in_shared_library.c\"
                           int main(void) { return 0; }" CUDALOAD_CAN_CLASH_WITH_CUEW)
endif()
