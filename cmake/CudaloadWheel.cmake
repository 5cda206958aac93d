# A wheel holds a copy in the place of each link, so its libraries go without their longest names.

function(cudaload_drop_full_versions folder)
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    set_property(TARGET ${target} PROPERTY VERSION)
  endforeach()
  get_property(folders DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    cudaload_drop_full_versions("${inner}")
  endforeach()
endfunction()

cudaload_drop_full_versions("${PROJECT_SOURCE_DIR}")
