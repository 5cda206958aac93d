# libcudaload_nvml and the like: only forwarders, over the one core in libcudaload.

# NVIDIA's libraries version their symbols. A program that was linked to one, and then pointed here
# with patchelf, starts only if these versions are defined.
set(nvrtc_versions libnvrtc.so.11.2 libnvrtc.so.12 libnvrtc.so.13)
set(nvjitlink_versions libnvJitLink.so.12 libnvJitLink.so.13)

foreach(name IN LISTS stand_ins)
  set(shared cudaload_${name})
  set(static cudaload_${name}_static)
  add_library(${shared} SHARED generated/${name}.cpp)
  add_library(${static} STATIC generated/${name}.cpp)
  add_library(cudaload::${name} ALIAS ${shared})
  add_library(cudaload::${name}_static ALIAS ${static})
  cudaload_library_settings(${shared})
  cudaload_library_settings(${static})
  target_link_libraries(${shared} PUBLIC cudaload)
  target_link_libraries(${static} PUBLIC cudaload_static)
  set_target_properties(${static} PROPERTIES EXPORT_NAME ${name}_static)
  set_target_properties(${shared} PROPERTIES
    EXPORT_NAME ${name} DEFINE_SYMBOL CUDALOAD_BUILDING_SHARED INSTALL_RPATH $ORIGIN
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  if(NOT MSVC)
    set_target_properties(${static} PROPERTIES OUTPUT_NAME ${shared})
  endif()

  if(MINGW)
    set_target_properties(${shared} PROPERTIES PREFIX "")
    target_link_options(${shared} PRIVATE -static)
  elseif(CUDALOAD_ELF)
    # The core refers to the library weakly, so a program that only asks for its status needs this.
    target_link_options(${static} INTERFACE LINKER:-u,cudaload_${name}_cells)
  endif()
  if(CUDALOAD_PLATFORM STREQUAL glibc)
    target_link_options(${shared} PRIVATE LINKER:--as-needed)
    if(${name}_versions)
      list(JOIN ${name}_versions " {};\n" versions)
      file(GENERATE OUTPUT ${name}.map CONTENT "${versions} {};\n")
      target_link_options(${shared} PRIVATE
        LINKER:--version-script,${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
    endif()
  endif()
  if(CUDALOAD_INSTALL)
    install(TARGETS ${shared} ${static} EXPORT cudaload)
  endif()
endforeach()
