// libnvidia-ml: NVML, which comes with the driver but does not need libcuda.
#include "libraries/generated/nvml.hpp"

#include <array>

#include "catalogs/other_results.hpp"
#include "layers/nvml_adapters.hpp"
#include "layers/nvml_init.hpp"
#include "libraries/error_text.hpp"
#include "libraries/generated/cuda.hpp"
#include "report/search_report.hpp"
#include "support/strings.hpp"

namespace cudaload::libraries::nvml {
namespace {

using namespace catalogs;
using namespace catalogs::nvml;

// Before nvmlInit, later releases tell their version, such as "13.580.95.05", and earlier ones
// fail.
locate::Verdict vet(const locate::Exports& library) {
  locate::Verdict verdict = locate::good_verdict(library, 0);
  std::array<char, 80> text{};
  if (!verdict.simulated &&
      library[nvmlSystemGetNVMLVersion](text.data(), text.size() - 1) == NVML_SUCCESS) {
    std::string_view version = text.data();
    support::take_until(version, ".");
    verdict.release = version;
  }
  return verdict;
}

Ptr error_text(int code) { return absent_error_text(library, code, nvml_result_name(code)); }

dispatch::Function stand_in(Slot slot, bool /*is_absent*/) {
  return slot == nvmlErrorString ? dispatch::as_entry(nvmlErrorString, error_text) : nullptr;
}

dispatch::Table watch_init(const dispatch::Table& below, const layers::Loaded& loaded) {
  return layers::nvml_init(below, loaded, [] { return library.description.wanted(); });
}

report::Diagnosis initialize(const dispatch::Table& /*table*/, int& result) {
  result = slots.as_program(nvmlInit_v2)();
  return result != NVML_SUCCESS ? layers::diagnose_nvml_init(result) : report::Diagnosis{};
}

constexpr std::array<Slot, 2> vital = {nvmlInit_v2, nvmlSystemGetNVMLVersion};
constexpr std::array<Slot, 1> wording = {nvmlErrorString};
constexpr std::array<layers::Layer, 2> chain = {watch_init, layers::nvml_adapters};

constexpr loader::Description description = [] {
  loader::Description it;
  it.slots = &slots;
  it.file = platform::file_name("libnvidia-ml.so.1", "nvml.dll");
  it.homes = platform::management_folders;
  it.follows = &libraries::cuda::library;
  it.traits = {&catalog, vital, vet, locate::Kernel::same};
  it.traits.stubs_print = it.traits.has_stand_in = true;
  it.variable = "CUDALOAD_NVML";
  it.simulator_file = locate::simulator_file;
  it.absent_code = NVML_ERROR_LIBRARY_NOT_FOUND;
  it.missing_code = NVML_ERROR_FUNCTION_NOT_FOUND;
  it.stand_in = stand_in;
  it.wording = wording;
  it.layers = chain;
  it.adapted_since = layers::nvml_adapted_since;
  it.initialize = initialize;
  it.title = "NVML";
  it.absent_reason = CUDALOAD_REASON_NO_LIBRARY;
  it.advice = report::explain_no_nvml;
  return it;
}();

}  // namespace

loader::Library library{description};

}  // namespace cudaload::libraries::nvml
