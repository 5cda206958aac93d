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

set(pc_libraries -lcudaload)
set(pc_private ${static_dependencies})
if(CUDALOAD_ELF)
  string(PREPEND pc_libraries "\${libdir}/cudaload/ask_for_guard.o -lcudaload_guard ")
  list(PREPEND pc_private "-L\${libdir}/cudaload/archives")
endif()
list(JOIN pc_private " " pc_private)

function(cudaload_pkg_config package template)
  configure_file(cmake/${template}.pc.in ${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

cudaload_pkg_config(cudaload cudaload)
cudaload_pkg_config(cudaload_libdir cudaload_libdir)
foreach(name nvml nvrtc nvjitlink)
  set(pc_private "")
  if(CUDALOAD_ELF)
    set(pc_private -Wl,-u,cudaload_${name}_cells)
  endif()
  cudaload_pkg_config(cudaload_${name} cudaload_stand_in)
endforeach()
