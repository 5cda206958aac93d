# The engine that runs PTX. It knows nothing of the model, which gives it memory through
# execute::Host. Includes point one way: parse <- execute <- compile, check <- run.
cudaload_require_c_library(zstd)
cudaload_require_c_library(lz4)

add_library(cudaload_sim_ptx OBJECT clock.cpp footprint.cpp run.cpp set_bytes.cpp ../text/message.cpp
  parse/fatbin.cpp parse/operands.cpp parse/parser.cpp parse/syntax.cpp parse/tokens.cpp
  parse/variables.cpp
  execute/block.cpp execute/grid.cpp execute/memory.cpp execute/turns.cpp execute/warp.cpp
  execute/words.cpp
  compile/asynchronous.cpp compile/atomics.cpp compile/bitwise.cpp compile/builtins.cpp
  compile/collectives.cpp compile/comparisons.cpp compile/control.cpp compile/conversions.cpp
  compile/decoder.cpp compile/floating.cpp compile/formats.cpp compile/images.cpp
  compile/integer.cpp compile/link.cpp compile/movement.cpp compile/operands.cpp
  compile/refused.cpp compile/special.cpp compile/video.cpp
  check/barriers.cpp check/journal.cpp check/ordering.cpp check/races.cpp
  check/shadow.cpp check/unset.cpp)
cudaload_library_settings(cudaload_sim_ptx)
target_link_libraries(cudaload_sim_ptx
  PUBLIC cudaload_headers fmt::fmt-header-only Threads::Threads PRIVATE cudaload_zstd cudaload_lz4)
# These are most of what a file of the engine or the model costs to compile.
target_precompile_headers(cudaload_sim_ptx PUBLIC <algorithm> <atomic> <deque> <fmt/format.h>
  <functional> <map> <memory> <mutex> <optional> <set> <unordered_map> <vector>)

# Each operation must round on its own, in the mode that is set as it runs.
target_compile_options(cudaload_sim_ptx PRIVATE
  "$<IF:$<CXX_COMPILER_ID:MSVC>,/fp:strict,-fno-fast-math;-ffp-contract=off>")
