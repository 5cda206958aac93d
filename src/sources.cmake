# The loader's sources. The libraries and the amalgamation are both made from these lists.

# The forwarders of these are in libraries of their own: see stand_ins/.
set(stand_ins nvml nvrtc nvjitlink)

# What the simulator and the trace library hold too.
set(common support/patterns.cpp support/values.cpp catalogs/catalog.cpp catalogs/results.cpp)

set(core
  support/lasting.cpp
  locate/attempt.cpp locate/candidates.cpp locate/probe.cpp locate/release.cpp locate/search.cpp
  locate/choose.cpp locate/fit.cpp locate/toolkits.cpp
  report/device_report.cpp report/image.cpp report/init_report.cpp report/log.cpp
  report/messages.cpp report/search_report.cpp
  dispatch/slots.cpp dispatch/table.cpp
  layers/adapters/adapters.cpp layers/adapters/context.cpp layers/adapters/graph.cpp
  layers/adapters/memory.cpp layers/adapters/stream.cpp
  layers/encode_version.cpp layers/hooks.cpp layers/init_failure.cpp layers/limits.cpp
  layers/missing.cpp layers/module_failure.cpp layers/notes.cpp layers/proc_address.cpp
  layers/code_hooks.cpp layers/observer.cpp
  loader/call.cpp loader/chain.cpp loader/load.cpp loader/open.cpp loader/publish.cpp
  loader/choose_release.cpp loader/find.cpp loader/followed.cpp loader/settings.cpp
  layers/nvjitlink_adapters.cpp layers/nvml_adapters.cpp layers/nvml_init.cpp
  api/tables.cpp libraries/error_text.cpp
  runtime/capture_gate.cpp runtime/declarations.cpp runtime/disposal.cpp runtime/errors.cpp
  runtime/resources.cpp runtime/signatures.cpp runtime/state.cpp)

# Only the files that define public symbols are compiled once for each kind of library.
set(exporting
  api/diagnostics.cpp api/probe.cpp api/queries.cpp api/status.cpp api/table.cpp
  api/nvml_devices.cpp api/open.cpp api/result_names.cpp api/symbol.cpp api/hooks.cpp
  runtime/api.cpp runtime/stager.cpp)

foreach(library cuda nvcuvid nvenc ${stand_ins})
  list(APPEND common catalogs/generated/${library}.cpp)
  list(APPEND core libraries/${library}.cpp libraries/generated/${library}_thunks.cpp)
  if(library IN_LIST stand_ins)
    list(APPEND exporting libraries/generated/${library}_tables.cpp)
  else()
    list(APPEND exporting libraries/generated/${library}_forwarders.cpp)
  endif()
endforeach()

# Makes a link fail that still has cuew in it.
set(guard guard/remove_cuew_from_the_build.c)

# What each platform adds to `common` and to `core`. platform/target.hpp tells them apart.
set(platforms glibc windows driverless)

set(common_glibc platform/posix/process.cpp)
set(core_glibc confinement.cpp devices.cpp file.cpp formats.cpp host.cpp library.cpp module.cpp
               own_calls.cpp paths.cpp rendezvous.cpp search_path.cpp static_program.cpp
               subfolders.cpp symbols.cpp)
list(TRANSFORM core_glibc PREPEND platform/posix/)

set(common_windows platform/windows/process.cpp)
set(core_windows host.cpp library.cpp rendezvous.cpp symbols.cpp)
list(TRANSFORM core_windows PREPEND platform/windows/)

set(common_driverless platform/posix/process.cpp)
set(core_driverless driverless/host.cpp driverless/library.cpp driverless/rendezvous.cpp
                    driverless/symbols.cpp posix/paths.cpp)
list(TRANSFORM core_driverless PREPEND platform/)
