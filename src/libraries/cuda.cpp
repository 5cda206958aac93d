// libcuda: the driver API and graphics interop.
#include "libraries/generated/cuda.hpp"

#include <array>

#include "catalogs/results.hpp"
#include "layers/adapters/adapters.hpp"
#include "layers/init_failure.hpp"
#include "layers/limits.hpp"
#include "layers/module_failure.hpp"
#include "layers/proc_address.hpp"
#include "report/search_report.hpp"

namespace cudaload::libraries::cuda {
namespace {

using namespace catalogs;
using namespace catalogs::cuda;
using dispatch::as_entry;

// NVIDIA's stub answers CUDA_ERROR_STUB_LIBRARY, and older stubs anything; none writes a version.
locate::Verdict vet(const locate::Exports& driver) {
  int version = 0;
  if (driver[cuDriverGetVersion](&version) != CUDA_SUCCESS || version <= 0)
    return locate::stub_verdict();
  return locate::good_verdict(driver, version);
}

// Not libcudadebugger, which aborts unless the driver is the one that opens it.
std::vector<std::string> companions(const std::string& release, const platform::Host& host) {
  if (platform::is_windows) return {};  // There the driver finds them in the driver store.
  std::vector<std::string> names = {
      "libnvidia-gpucomp.so." + release, "libnvidia-tileiras.so." + release,
      "libnvidia-ptxjitcompiler.so.1",   "libnvidia-nvvm.so.4",
      "libnvidia-nvvm70.so.4",           "libnvidia-nvvm.so"};
  // These bring in OpenSSL, which would take the place of a copy that the program loads later.
  if (platform::is_confidential(host)) {
    names.push_back("libnvidia-pkcs11-openssl3.so." + release);
    names.push_back("libnvidia-pkcs11.so." + release);
  }
  return names;
}

int no_device(unsigned /*flags*/) { return CUDA_ERROR_NO_DEVICE; }

int no_version(int* version) {
  if (version == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *version = 0;
  return CUDA_SUCCESS;
}

template <const char* (*describe)(int)>
int describe_result(int code, const char** text) {
  if (text == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *text = describe(code);
  return *text != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

// With no driver, answer as a real one does on a machine with no GPU.
dispatch::Function stand_in(Slot slot, bool is_absent) {
  switch (is_absent ? slot : no_slot) {
    case cuInit: return as_entry(cuInit, no_device);
    case cuDriverGetVersion: return as_entry(cuDriverGetVersion, no_version);
    case cuGetErrorName: return as_entry(cuGetErrorName, describe_result<result_name>);
    case cuGetErrorString: return as_entry(cuGetErrorString, describe_result<result_text>);
    default: return nullptr;
  }
}

// These are the program's calls, so hooks, traces and faults apply to them.
int start(const dispatch::Table& table) {
  if (!table.serves(cuInit)) return CUDA_ERROR_NOT_SUPPORTED;
  if (const int result = slots.as_program(cuInit)(0); result != CUDA_SUCCESS) {
    const int first = layers::first_init_failure();
    return first != CUDA_SUCCESS ? first : result;
  }
  int devices = 0;
  const bool counted = table.serves(cuDeviceGetCount) &&
                       slots.as_program(cuDeviceGetCount)(&devices) == CUDA_SUCCESS;
  return counted && devices == 0 ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

report::Diagnosis initialize(const dispatch::Table& table, int& result) {
  result = start(table);
  return result != CUDA_SUCCESS ? layers::diagnose_init(result) : report::Diagnosis{};
}

dispatch::Table init_failure(const dispatch::Table& below, const layers::Loaded& driver) {
  return layers::init_failure(below, driver, [] { return library.description.wanted(); });
}

constexpr std::array<Slot, 2> vital = {cuDriverGetVersion, cuInit};
constexpr std::array<Slot, 2> wording = {cuGetErrorName, cuGetErrorString};
constexpr std::array<layers::Layer, 5> chain = {layers::capped_driver_version, init_failure,
                                                layers::module_failure, layers::adapters::layer,
                                                layers::proc_address};

constexpr loader::Description description = [] {
  loader::Description it;
  it.slots = &slots;
  it.file = platform::file_name("libcuda.so.1", "nvcuda.dll");
  it.homes = platform::driver_folders;
  it.companions = companions;
  it.traits = {&catalog, vital, vet, locate::Kernel::same_or_older, "nvidia-application-profiles-"};
  it.variable = "CUDALOAD_DRIVER";
  it.cap_variable = "CUDALOAD_MAX_VERSION";
  it.simulator_file = locate::simulator_file;
  it.absent_code = CUDA_ERROR_NOT_INITIALIZED;
  it.missing_code = CUDA_ERROR_NOT_SUPPORTED;
  it.stand_in = stand_in;
  it.wording = wording;
  it.layers = chain;
  it.adapted_since = layers::adapters::adapted_since;
  it.initialize = initialize;
  it.interface_name = "CUDA";
  it.advice = report::explain_no_driver;
  return it;
}();

}  // namespace

loader::Library library{description};

}  // namespace cudaload::libraries::cuda
