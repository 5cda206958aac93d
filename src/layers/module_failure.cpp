#include "layers/module_failure.hpp"

#include "catalogs/generated/cuda.hpp"
#include "catalogs/results.hpp"
#include "layers/notes.hpp"
#include "platform/library.hpp"
#include "platform/process.hpp"
#include "report/device_report.hpp"
#include "report/image.hpp"
#include "report/messages.hpp"

namespace cudaload::layers {
namespace {

using namespace catalogs;
using namespace catalogs::cuda;

struct ModuleLayer {
  Table below;
  const Loaded* driver = nullptr;
} module_layer;

// What has been hidden reads as zero.
int attribute(U32 which, int device) {
  int value = 0;
  const Table& below = module_layer.below;
  if (below.serves(cuDeviceGetAttribute)) below[cuDeviceGetAttribute](&value, which, device);
  return value;
}

std::vector<report::Gpu> read_gpus(bool only_current) {
  constexpr U32 compute_mode = 20;  // These three are of CUdevice_attribute.
  constexpr U32 major = 75;
  constexpr U32 minor = 76;
  const Table& below = module_layer.below;
  int count = 0;
  int current = -1;
  if (below.serves(cuDeviceGetCount)) below[cuDeviceGetCount](&count);
  if (only_current && below.serves(cuCtxGetDevice)) below[cuCtxGetDevice](&current);
  std::vector<report::Gpu> gpus;
  for (int ordinal = 0; ordinal < count && below.serves(cuDeviceGet); ++ordinal) {
    int device = 0;
    if (below[cuDeviceGet](&device, ordinal) != CUDA_SUCCESS) continue;
    if (current >= 0 && device != current) continue;
    gpus.push_back({ordinal, attribute(major, device) * 10 + attribute(minor, device),
                    attribute(compute_mode, device)});
  }
  return gpus;
}

std::string diagnose(int result, const char* image) {
  const Loaded& driver = *module_layer.driver;
  // The simulator has no architecture to miss, and would count our calls as the program's.
  if (driver.simulated || !report::concerns_device(result)) return {};
  return report::explain_device(result,
                                {driver.path, driver.release, driver.version,
                                 read_gpus(result != CUDA_ERROR_DEVICE_UNAVAILABLE), image});
}

std::string describe_failed_load(const Note& note) { return diagnose(note.result, note.detail); }

std::string describe_memory(Ptr image) { return report::describe_image(report::image_at(image)); }

std::string describe_file(Ptr path) {
  constexpr std::size_t most_bytes = std::size_t{64} << 20U;
  return report::describe_image(platform::read_start(static_cast<const char*>(path), most_bytes));
}

// Each of these entry points takes its image, or the path of one, second.
template <const auto& entry, std::string (*describe)(Ptr), typename... Rest>
int watched_load(Ptr loaded, Ptr image, Rest... rest) {
  const int result = module_layer.below[entry](loaded, image, rest...);
  if (image == nullptr || !report::concerns_device(result)) return result;
  try {
    const platform::ErrorNumberRestored restored;
    const char* held = report::lasting_message(describe(image), report::Purpose::explanation);
    return leave_note(
        {result, describe_failed_load, held != nullptr ? held : "", module_layer.driver, entry});
  } catch (const std::bad_alloc&) {
    return result;
  }
}

template <const auto& entry, std::string (*describe)(Ptr), typename... Rest>
void watch_typed(Table& table, Entry<I32(Ptr, Ptr, Rest...)> /*entry*/) {
  table.wrap(entry, dispatch::as_entry(entry, watched_load<entry, describe, Rest...>));
}

template <const auto& entry, std::string (*describe)(Ptr)>
void watch(Table& table) {
  watch_typed<entry, describe>(table, entry);
}

}  // namespace

Table module_failure(const Table& below, const Loaded& driver) {
  module_layer = {below, &driver};
  if (driver.simulated) return below;
  Table above = below.copy();
  watch<cuModuleLoadData, describe_memory>(above);
  watch<cuModuleLoadDataEx, describe_memory>(above);
  watch<cuModuleLoadFatBinary, describe_memory>(above);
  watch<cuLibraryLoadData, describe_memory>(above);
  watch<cuModuleLoad, describe_file>(above);
  watch<cuLibraryLoadFromFile, describe_file>(above);
  return above;
}

std::string diagnose_device(int result) { return diagnose(result, ""); }

}  // namespace cudaload::layers
