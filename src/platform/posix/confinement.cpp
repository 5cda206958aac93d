#include <sys/prctl.h>
#include <sys/resource.h>

#include "platform/host.hpp"
#include "platform/posix/file.hpp"
#include "platform/posix/static_program.hpp"
#include "platform/process.hpp"
#include "support/strings.hpp"
#include "support/values.hpp"

// Null unless AddressSanitizer's runtime is in the process.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::weak, gnu::visibility("default")]] void __asan_init();
extern "C" [[gnu::weak, gnu::visibility("default")]] const char* __asan_default_options();
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace cudaload::platform {
namespace {

// The last setting counts, and the variable comes after the program's own defaults.
bool protects_shadow_gap() {
  if (__asan_init == nullptr) return false;
  const char* defaults = __asan_default_options != nullptr ? __asan_default_options() : nullptr;
  const std::string options = std::string(defaults != nullptr ? defaults : "") + ":" +
                              environment("ASAN_OPTIONS").value_or("");
  bool protects = true;
  for (std::string_view option : support::split(options, ":, \t\r\n")) {
    if (support::take_prefix(option, "protect_shadow_gap=")) {
      protects = support::parse_switch(option).value_or(true);
    }
  }
  return protects;
}

}  // namespace

Confinement read_confinement(const Host& host) {
  Confinement facts;
  facts.shadow_gap_protected = protects_shadow_gap();
  constexpr int filter_mode = 2;
  facts.system_call_filter = prctl(PR_GET_SECCOMP) == filter_mode;
  facts.linked_statically = is_static_program();
  facts.has_no_proc = !exists(host.root + "/proc/self");
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    facts.address_space_limit = limit.rlim_cur;
  }
  return facts;
}

}  // namespace cudaload::platform
