// The public dispatch table.
#include <cudaload/cudaload.h>

#include <array>

#include "catalogs/results.hpp"
#include "layers/notes.hpp"
#include "libraries/generated/all.hpp"
#include "loader/load.hpp"
#include "platform/lock.hpp"
#include "report/log.hpp"
#include "support/values.hpp"

namespace cudaload::api {
namespace {

// With room for the members of later releases. Untouched pages cost nothing.
std::array<dispatch::Function, 8192> members;
std::atomic<std::size_t> members_filled{0};
platform::Mutex filling;

std::size_t known_members() {
  std::size_t count = 0;
  for (const loader::Library* library : libraries::all)
    count += library->description.catalog().rows.size();
  return count;
}

std::string describe_newer_table(const layers::Note& /*note*/) {
  return "This program was built with a newer cudaload than the library that it runs with, whose "
         "table ends at CUDA " +
         support::version_text(CUDALOAD_CATALOG_VERSION) + ", after " +
         std::to_string(known_members()) + " entry points. Update libcudaload.";
}

// It stands for functions of any parameters: on 64-bit systems the caller clears those away.
int refuse_newer_member() {
  return layers::leave_note({catalogs::CUDA_ERROR_NOT_SUPPORTED, describe_newer_table});
}

// Returns whether any of the members that it added is unknown.
bool fill_members(std::size_t wanted) {
  const platform::Lock lock(filling);
  std::size_t filled = members_filled;
  if (filled == 0) {
    for (loader::Library* library : libraries::all)
      library->description.slots->mirror_in(members.data());
    filled = known_members();
  }
  const bool is_newer = wanted > filled;
  for (; filled < wanted; ++filled)
    members[filled] = reinterpret_cast<dispatch::Function>(&refuse_newer_member);
  members_filled = filled;
  return is_newer;
}

}  // namespace
}  // namespace cudaload::api

using namespace cudaload;

const cudaload_table* cudaload_get_table_of_size(size_t size) {
  loader::acquire(libraries::cuda::library);
  if (size > sizeof api::members) {
    api::refuse_newer_member();
    return nullptr;
  }
  const std::size_t wanted = std::max<std::size_t>(
      (size + sizeof(dispatch::Function) - 1) / sizeof(dispatch::Function), 1);
  if (api::members_filled < wanted && api::fill_members(wanted)) {
    report::log_made([] { return api::describe_newer_table({}); });
  }
  return reinterpret_cast<const cudaload_table*>(api::members.data());
}

const cudaload_table* cudaload_get_table() { return cudaload_get_table_of_size(0); }

size_t cudaload_table_size() { return api::known_members() * sizeof(dispatch::Function); }
