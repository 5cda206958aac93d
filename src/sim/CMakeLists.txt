if(NOT CUDALOAD_CUDA_INCLUDE_DIR)
  message(STATUS "cudaload: the simulated driver is not built, because it needs cuda.h")
  return()
endif()

cudaload_require(fmt)
find_package(Threads REQUIRED)

add_subdirectory(ptx)

set(api array capture context copy device event executable fill graph launch library link memory
        module node occupancy peer pointer pool stream texture virtual_memory)
list(TRANSFORM api REPLACE .+ api/\\0.cpp)
set(model address_index arguments call capture code deliveries devices environment executable
          exit_report faults findings graph graph_memory hazards heap host_launch jit_log launches
          lifetime modules names order perform ptx_launch queue state submit transfer virtual_memory)
list(TRANSFORM model REPLACE .+ model/\\0.cpp)
include(list_modelled.cmake)
cudaload_list_modelled(${CMAKE_CURRENT_BINARY_DIR}/modelled.inc ${api})

# api/ has what is exported, and model/ the state and rules behind it. Each has its namespace inside
# cudaload::sim, whose own names belong to <cudaload/sim.hpp>.
#
# The simulator is two libraries, so that a test can link its controls and get no cu* symbol that
# would take the place of cudaload's. This one has the model and the controls.
add_library(cudaload_sim_model SHARED ${api} api/control.cpp api/sweep.cpp ${model}
  ../platform/$<IF:$<PLATFORM_ID:Windows>,windows,posix>/pages.cpp $<TARGET_OBJECTS:cudaload_common>)
target_link_libraries(cudaload_sim_model PRIVATE cudaload_sim_ptx)

# This one has the entry points. cudaload opens it, and nothing links it.
add_library(cudaload_sim SHARED api/exports.cpp api/nvml_exports.cpp)
target_sources(cudaload_sim_model PRIVATE api/nvml_facts.cpp)
target_link_libraries(cudaload_sim PRIVATE cudaload_sim_model)

foreach(target cudaload_sim cudaload_sim_model)
  cudaload_library_settings(${target})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
  if(WIN32)
    set_target_properties(${target} PROPERTIES PREFIX "")
  else()
    target_link_options(${target} PRIVATE
      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
      LINKER:-z,nodelete LINKER:--gc-sections LINKER:--as-needed)
  endif()
  if(MINGW)
    target_link_options(${target} PRIVATE -static)
  endif()
endforeach()
set_target_properties(cudaload_sim PROPERTIES INSTALL_RPATH $ORIGIN)
set_target_properties(cudaload_sim_model PROPERTIES
  DEFINE_SYMBOL CUDALOAD_BUILDING_SIM EXPORT_NAME sim_model)

add_library(cudaload_sim_control INTERFACE)
add_library(cudaload::sim ALIAS cudaload_sim_control)
set_target_properties(cudaload_sim_control PROPERTIES EXPORT_NAME sim)
target_link_libraries(cudaload_sim_control INTERFACE cudaload_sim_model cudaload_headers)
add_dependencies(cudaload_sim_control cudaload_sim)

if(CUDALOAD_INSTALL)
  install(TARGETS cudaload_sim_control cudaload_sim_model EXPORT cudaload)
  install(TARGETS cudaload_sim RUNTIME LIBRARY NAMELINK_SKIP)
endif()
