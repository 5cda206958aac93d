// What the descriptions of the toolkit's libraries have in common.
#pragma once

#include "libraries/generated/cuda.hpp"
#include "loader/choose_release.hpp"
#include "locate/toolkits.hpp"

namespace cudaload::libraries {

/// The start of such a description. `package` is what users install the library with.
constexpr loader::Description of_toolkit(const char* package) {
  loader::Description it;
  it.homes = locate::toolkit_folders;
  it.follows = &cuda::library;
  it.traits.stubs_print = true;
  it.traits.package = package;
  it.choose = loader::choose_release;
  it.absent_reason = CUDALOAD_REASON_NO_LIBRARY;
  return it;
}

}  // namespace cudaload::libraries
