// NVML, NVRTC and nvJitLink through cudaload, beside a direct link to the same files.
#include <cudaload/cudaload.hpp>
#include <filesystem>

#include "support/processes.hpp"

namespace {

using cudaload::Library;

void add_library(Library library) {
  cudaload::Options options;
  options.library = library;
  const cudaload::Status status = cudaload::init(13000, options);
  const std::string name = cudaload::name(library);
  if (!status || status.simulated() ||
      (library != Library::nvml && status.library_version() / 1000 != 13))
    return bench::skip(name + ": no library, or none of CUDA 13");
  const std::string folder = std::filesystem::path(status.driver_path()).parent_path();
  const std::string path = bench::built("lib") + ":" + folder;
  const auto measure = [&](const char* what, const std::string& kind) {
    return bench::reported(name + " " + what + ", " + kind, name + "_" + kind, what, path);
  };
  const auto start = [&](const std::string& kind) {
    return bench::whole_process(name + " start, " + kind,
                                {bench::built("bin/" + name + "_" + kind)}, path);
  };

  constexpr std::size_t turns = 3;
  bench::at_most(1.03, measure("call", "static"), measure("call", "direct"), turns);
  bench::at_most(1.03, measure("pointer", "shared"), measure("call", "direct"), turns);
  bench::at_most(1.15, measure("call", "shared"), measure("call", "direct"), turns);
  bench::compare(measure("symbol", "shared"), measure("dlsym", "direct"), 1);
  bench::compare(measure("load", "shared"), measure("dlopen", "shared"), turns);
  bench::at_least_faster(library == Library::nvrtc ? 5 : 1, start("shared"), start("direct"),
                         turns);
}

}  // namespace

void bench::set_up() {
  for (const Library library : {Library::nvml, Library::nvrtc, Library::nvjitlink})
    add_library(library);
}
