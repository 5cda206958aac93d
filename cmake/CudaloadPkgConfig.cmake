# Installs the files for pkg-config.

file(RELATIVE_PATH pc_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# The usual toolkit's cuda.h, behind any folder that the user gives with -I. Where there is no such
# toolkit, the one that this build has found takes its place.
set(pc_last_resort /usr/local/cuda/include)
if(lasting_cuda_headers AND NOT EXISTS ${pc_last_resort}/cuda.h
   AND NOT lasting_cuda_headers IN_LIST CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES)
  string(REPLACE " " "\\ " pc_last_resort "${lasting_cuda_headers}")
endif()

function(cudaload_pkg_config package template requires libraries private)
  set(archives "")
  if(CUDALOAD_ELF)
    set(archives "-L\${libdir}/cudaload/archives")
  endif()
  configure_file(cmake/${template}.pc.in ${package}.pc @ONLY)
  configure_file(cmake/cudaload_libs.pc.in ${package}_libs.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${package}.pc ${PROJECT_BINARY_DIR}/${package}_libs.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(pc_guard "")
if(CUDALOAD_ELF)
  set(pc_guard "\${libdir}/cudaload/ask_for_guard.o -lcudaload_guard ")
endif()
list(JOIN static_dependencies " " pc_private)
cudaload_pkg_config(cudaload cudaload "" "${pc_guard}-lcudaload" "${pc_private}")

foreach(name nvml nvrtc nvjitlink)
  set(pc_private "")
  if(CUDALOAD_ELF)
    set(pc_private -Wl,-u,cudaload_${name}_cells)
  endif()
  cudaload_pkg_config(cudaload_${name} cudaload_stand_in cudaload -lcudaload_${name} "${pc_private}")
endforeach()
