#include "layers/nvjitlink_adapters.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "catalogs/generated/nvjitlink.hpp"
#include "catalogs/other_results.hpp"
#include "layers/notes.hpp"
#include "support/values.hpp"

namespace cudaload::layers {
namespace {

using namespace catalogs;
using namespace catalogs::nvjitlink;

constexpr int first_release = 12000;
constexpr Slot most_variants = 32;

Table served;
const Loaded* adapted_linker = nullptr;
int (*version_of_compiler)() = nullptr;

int version_by_exports(U32* major, U32* minor) {
  if (major == nullptr || minor == nullptr) return NVJITLINK_ERROR_INVALID_INPUT;
  *major = static_cast<U32>(adapted_linker->version / 1000);
  *minor = static_cast<U32>(adapted_linker->version % 1000 / 10);
  return NVJITLINK_SUCCESS;
}

bool is_beyond_linker(int version) {
  return version > adapted_linker->version ||
         (version != 0 && version / 1000 != adapted_linker->version / 1000);
}

std::string describe_other_release(const Note& note) {
  const int program = nvjitlink::catalog.rows[note.slot].adopted;
  return (is_beyond_linker(program)
              ? "This program is built for nvJitLink " + support::version_text(program)
              : "This program uses NVRTC " + support::version_text(version_of_compiler())) +
         ", but " + note.library->path + " is " + support::version_text(note.library->version) +
         ", and may not know an input or an option. Install a release that is as new and has the "
         "same major version, or name it in CUDALOAD_NVJITLINK.";
}

// The variant that is that many steps along the chain from the plain name, or no_slot.
Slot variant(Slot base, Slot steps) {
  for (; steps != 0 && base != no_slot; --steps) base = nvjitlink::catalog.rows[base].next_variant;
  return base;
}

// For the functions that judge inputs and options: a failure names both releases.
template <const auto& base, Slot steps, typename... Parameters>
int watched(Parameters... arguments) {
  const Slot slot = variant(base, steps);
  const int result = reinterpret_cast<int (*)(Parameters...)>(served.function(slot))(arguments...);
  if (result == NVJITLINK_SUCCESS || !(is_beyond_linker(nvjitlink::catalog.rows[slot].adopted) ||
                                       is_beyond_linker(version_of_compiler())))
    return result;
  return leave_note({result, describe_other_release, nullptr, adapted_linker, slot});
}

template <const auto& base, typename... Parameters, Slot... steps>
void watch(Table& table, Entry<int(Parameters...)> /*type*/,
           std::integer_sequence<Slot, steps...> /*all*/) {
  const std::array functions = {&watched<base, steps, Parameters...>...};
  for (Slot step = 0; step < functions.size() && variant(base, step) != no_slot; ++step)
    table.wrap(variant(base, step), reinterpret_cast<Function>(functions[step]));
}

template <const auto& base>
void watch(Table& table) {
  watch<base>(table, base, std::make_integer_sequence<Slot, most_variants>());
}

}  // namespace

Table nvjitlink_adapters(const Table& below, const Loaded& linker, int (*compiler)()) {
  adapted_linker = &linker;
  version_of_compiler = compiler;
  served = below.copy();
  for (Slot slot = 0; slot < below.size(); ++slot) {
    nvjitlink::catalog.for_each_variant(slot, [&](Slot other) {
      if (!below.serves(slot) && below.serves(other))
        served.set(slot, below.function(other), CUDALOAD_STATE_ADAPTED);
    });
  }
  if (!below.serves(nvJitLinkVersion) && !linker.hidden[nvJitLinkVersion]) {
    served.set(nvJitLinkVersion, dispatch::as_entry(nvJitLinkVersion, version_by_exports),
               CUDALOAD_STATE_ADAPTED);
  }
  Table above = served.copy();
  watch<nvJitLinkCreate>(above);
  watch<nvJitLinkAddData>(above);
  watch<nvJitLinkAddFile>(above);
  watch<nvJitLinkComplete>(above);
  return above;
}

int nvjitlink_adapted_since(Slot slot) {
  int since = slot == nvJitLinkVersion ? first_release : nvjitlink::catalog.rows[slot].since;
  nvjitlink::catalog.for_each_variant(slot, [&](Slot other) {
    since = std::min<int>(since, nvjitlink::catalog.rows[other].since);
  });
  return since;
}

}  // namespace cudaload::layers
