// The tables that programs and stand-ins call through. Either may be of a later release than this.
#pragma once

#include <array>
#include <atomic>

#include "dispatch/forwarders.hpp"
#include "loader/library.hpp"

namespace cudaload::api {

/// Stands for functions of any parameters: on 64-bit systems the caller clears those away.
using Refusal = int (*)();

/// Notes that the program is newer than this library, and returns the code.
int refuse_newer_entry(int code);

template <loader::Library& library>
int refuse_newer() {
  return refuse_newer_entry(library.description.missing_code);
}

class PublicTable {
 public:
  /// The table of those libraries, for a caller whose own has `size` bytes. Null if that is absurd.
  const void* fill(support::Span<loader::Library*> libraries, std::size_t size, Refusal refusal);

 private:
  // With room for the members of later releases. Untouched pages cost nothing.
  std::array<dispatch::Function, 8192> members_{};
  std::atomic<std::size_t> filled_{0};
};

/// Makes the first `count` cells ready to be called, and returns them.
const void* fill_cells(const dispatch::Slots& slots, dispatch::SharedCells& cells,
                       std::size_t count, Refusal refusal);

std::size_t count_members(support::Span<loader::Library*> libraries);

}  // namespace cudaload::api
