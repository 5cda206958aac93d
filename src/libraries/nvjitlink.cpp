// libnvJitLink: linking device code at run time.
#include "libraries/generated/nvjitlink.hpp"

#include <array>

#include "catalogs/other_results.hpp"
#include "layers/nvjitlink_adapters.hpp"
#include "libraries/generated/all.hpp"
#include "libraries/toolkit.hpp"
#include "loader/binding.hpp"
#include "report/search_report.hpp"

namespace cudaload::libraries::nvjitlink {
namespace {

using namespace catalogs;
using namespace catalogs::nvjitlink;

// Before 12.3 it cannot be asked for its version, but the suffixes of its exports tell.
locate::Verdict vet(const locate::Exports& linker) {
  U32 major = 0;
  U32 minor = 0;
  if (const auto ask = linker[nvJitLinkVersion]) {
    if (ask(&major, &minor) != NVJITLINK_SUCCESS || major == 0) return locate::stub_verdict();
    return {{}, static_cast<int>(major * 1000 + minor * 10)};
  }
  int version = 0;
  catalog.for_each_variant(nvJitLinkCreate, [&](Slot slot) {
    if (linker.find(catalog.symbol(slot)) != nullptr)
      version = std::max<int>(version, catalog.rows[slot].adopted);
  });
  if (version == 0) return {{CUDALOAD_REASON_NOT_A_DRIVER, "it does not export nvJitLinkCreate"}};
  return {{}, version};
}

loader::Library* compiler() { return libraries::all[CUDALOAD_LIBRARY_NVRTC]; }

int version_of_compiler() {
  const loader::Binding* loaded = loader::loaded_binding(compiler());
  return loaded != nullptr ? loaded->library.version : 0;
}

std::string advice(const std::string& file, const platform::Host& /*host*/) {
  return report::not_in_toolkits(file) +
         "Install it (pip install nvidia-nvjitlink, or conda install libnvjitlink), or set "
         "CUDALOAD_NVJITLINK to it.";
}

dispatch::Table adapters(const dispatch::Table& below, const layers::Loaded& linker) {
  return layers::nvjitlink_adapters(below, linker, version_of_compiler);
}

constexpr std::array<layers::Layer, 1> chain = {adapters};

constexpr loader::Description description = [] {
  loader::Description it = of_toolkit("nvJitLink");
  it.slots = &slots;
  it.file = platform::file_name("libnvJitLink.so#", "nvJitLink#.dll");
  it.traits.catalog = &catalog;
  it.traits.vet = vet;
  it.traits.has_stand_in = true;
  it.judge = locate::fit_of_linker;
  it.takes_output_of = compiler;
  it.variable = "CUDALOAD_NVJITLINK";
  it.absent_code = NVJITLINK_ERROR_INTERNAL;
  it.missing_code = NVJITLINK_ERROR_OUTDATED_LIBRARY;
  it.layers = chain;
  it.adapted_since = layers::nvjitlink_adapted_since;
  it.title = it.interface_name = "nvJitLink";
  it.advice = advice;
  return it;
}();

}  // namespace

loader::Library library{description};

}  // namespace cudaload::libraries::nvjitlink
