#include "layers/nvml_init.hpp"

#include "catalogs/generated/nvml.hpp"
#include "catalogs/other_results.hpp"
#include "layers/init_failure.hpp"
#include "layers/notes.hpp"

namespace cudaload::layers {
namespace {

using namespace catalogs::nvml;

struct NvmlInitLayer {
  Table below;
  const Loaded* nvml = nullptr;
  locate::Wanted (*wanted)() = nullptr;
} nvml_layer;

std::string describe_failed_init(const Note& note) {
  return diagnose_nvml_init(note.result).message;
}

template <const auto& entry, typename... Parameters>
int watched(Parameters... arguments) {
  const int result = nvml_layer.below[entry](arguments...);
  if (result == catalogs::NVML_SUCCESS) return result;
  return leave_note({result, describe_failed_init, nullptr, nvml_layer.nvml, entry});
}

template <const auto& entry, typename... Parameters>
void watch(Table& table, catalogs::Entry<int(Parameters...)> /*type*/) {
  int (*const wrapper)(Parameters...) = watched<entry>;
  table.wrap(entry, dispatch::as_entry(entry, wrapper));
}

}  // namespace

Table nvml_init(const Table& below, const Loaded& nvml, locate::Wanted (*wanted)()) {
  nvml_layer = {below, &nvml, wanted};
  Table above = below.copy();
  watch<nvmlInit>(above, nvmlInit);
  watch<nvmlInit_v2>(above, nvmlInit_v2);
  watch<nvmlInitWithFlags>(above, nvmlInitWithFlags);
  return above;
}

report::Diagnosis diagnose_nvml_init(int result) {
  report::InitFacts facts = gather_init_facts(*nvml_layer.nvml, nvml_layer.wanted());
  facts.variable = "CUDALOAD_NVML";
  return report::explain_nvml_init(result, catalogs::nvml_result_name(result), facts);
}

}  // namespace cudaload::layers
