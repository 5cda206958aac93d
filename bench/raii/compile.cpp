// The time to compile a file that includes one header. It is the compiler's processor time, which
// other work on the machine hardly changes.
#include <sys/resource.h>

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "support/ratios.hpp"

namespace {

double children_seconds() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

std::string add_include(const std::string& header) {
  const std::string command = "echo '#include <" + header +
                              ">' | '" COMPILER "' -std=c++17 -I'" OWN_HEADERS "' -I'" CUDA_HEADERS
                              "' -x c++ -c - -o /dev/null";
  return bench::add_measured("compile " + header, 1, [command] {
    const double before = children_seconds();
    if (std::system(command.c_str()) != 0) throw std::runtime_error("This failed: " + command);
    return children_seconds() - before;
  });
}

}  // namespace

void bench::set_up() {
  for (const char* path : {COMPILER, OWN_HEADERS, CUDA_HEADERS}) {
    if (!std::filesystem::exists(path)) return skip("compile times: no " + std::string(path));
  }
  const std::string baseline = add_include("cuda.h");
  at_most(4, add_include("cudaload/cudaload.hpp"), baseline);
  at_most(12, add_include("cudaload/raii.hpp"), baseline);
}
