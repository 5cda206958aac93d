// libnvrtc: compiling CUDA C++ at run time.
#include "libraries/generated/nvrtc.hpp"

#include <array>

#include "catalogs/other_results.hpp"
#include "libraries/error_text.hpp"
#include "libraries/toolkit.hpp"
#include "report/search_report.hpp"
#include "support/values.hpp"

namespace cudaload::libraries::nvrtc {
namespace {

using namespace catalogs;
using namespace catalogs::nvrtc;

locate::Verdict vet(const locate::Exports& compiler) {
  int major = 0;
  int minor = 0;
  if (compiler[nvrtcVersion](&major, &minor) != NVRTC_SUCCESS || major <= 0)
    return locate::stub_verdict();
  return {{}, major * 1000 + minor * 10};
}

// The alternative build of NVRTC has builtins of its own.
std::string builtins(int version, std::string_view file_name) {
  const std::string build = file_name.find(".alt") != std::string_view::npos ? ".alt" : "";
  if (!platform::is_windows)
    return "libnvrtc-builtins" + build + ".so." + support::version_text(version);
  return "nvrtc-builtins" + build + "64_" + std::to_string(version / 1000) +
         std::to_string(version % 1000 / 10) + ".dll";
}

Ptr error_text(int code) { return absent_error_text(library, code, nvrtc_result_name(code)); }

dispatch::Function stand_in(Slot slot, bool /*is_absent*/) {
  return slot == nvrtcGetErrorString ? dispatch::as_entry(nvrtcGetErrorString, error_text)
                                     : nullptr;
}

std::string advice(const std::string& file, const platform::Host& /*host*/) {
  return report::not_in_toolkits(file) +
         "Install it (pip install nvidia-cuda-nvrtc, or conda install cuda-nvrtc), or set "
         "CUDALOAD_NVRTC to it.";
}

constexpr std::array<Slot, 2> vital = {nvrtcVersion, nvrtcCompileProgram};
constexpr std::array<Slot, 1> wording = {nvrtcGetErrorString};

constexpr loader::Description description = [] {
  loader::Description it = of_toolkit("NVRTC");
  it.slots = &slots;
  it.file = platform::file_name("libnvrtc.so#", "nvrtc#.dll");
  it.traits.catalog = &catalog;
  it.traits.vital = vital;
  it.traits.vet = vet;
  it.traits.has_stand_in = true;
  it.traits.essential = builtins;
  it.judge = locate::fit_of_compiler;
  it.variable = "CUDALOAD_NVRTC";
  it.absent_code = NVRTC_ERROR_INTERNAL_ERROR;
  it.missing_code = NVRTC_ERROR_INTERNAL_ERROR;
  it.stand_in = stand_in;
  it.wording = wording;
  it.title = it.interface_name = "NVRTC";
  it.advice = advice;
  return it;
}();

}  // namespace

loader::Library library{description};

}  // namespace cudaload::libraries::nvrtc
