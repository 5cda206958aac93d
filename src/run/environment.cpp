#include "run/environment.hpp"

#include <cudaload/cudaload.h>
#include <dlfcn.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "support/contains.hpp"
#include "support/strings.hpp"
#include "trace/settings.hpp"

namespace cudaload::run {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

template <typename Parse>
auto parsed(const char* name, Parse parse) {
  try {
    return parse(variable(name));
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(name + (" is " + support::quoted(variable(name))) + ". " +
                                error.what());
  }
}

void anchor_library(const char* name) {
  const std::string value(support::trim(variable(name)));
  if (names_library(name) && support::lower_case(value) != "sim")
    set_variable(name, fs::absolute(value));
}

void append_to_list(const char* name, const std::string& item) {
  const std::string list = variable(name);
  if (!support::contains(support::split(list, ":"), std::string_view(item)))
    set_variable(name, list.empty() ? item : list + ":" + item);
}

// It is in a folder beside libcudaload.
std::string auditor() {
  Dl_info library{};
  dladdr(cudaload_reason_name(CUDALOAD_REASON_OK), &library);
  std::string path = fs::canonical(library.dli_fname).parent_path() / "cudaload/auditor.so";
  if (!fs::exists(path)) throw std::runtime_error(path + " is missing. Install cudaload again.");
  if (path.find_first_of(":$") != std::string::npos) {
    throw std::runtime_error("The dynamic linker cannot use " + path +
                             ". Move cudaload to a folder with no colon or dollar in its name.");
  }
  return path;
}

}  // namespace

void set_variable(const char* name, const std::string& value) {
  if (setenv(name, value.c_str(), 1) != 0) throw std::bad_alloc();
}

bool names_library(const char* name) {
  const std::string word = support::lower_case(support::trim(variable(name)));
  return !word.empty() && word != "none";
}

void check_settings() {
  const std::string trace = parsed("CUDALOAD_TRACE", trace::parse_destination).path;
  if (!trace.empty()) {
    set_variable("CUDALOAD_TRACE", trace::with_folder_escaped(fs::absolute(trace), trace));
    const auto now = std::chrono::system_clock::now().time_since_epoch().count();
    // Under another cudaload-run, this is part of that one's run.
    if (variable(trace::run_variable).empty())
      set_variable(trace::run_variable, std::to_string(getpid()) + "-" + std::to_string(now));
  }
  parsed("CUDALOAD_TRACE_FILTER", trace::parse_filter);
  parsed("CUDALOAD_FAIL", trace::parse_fault_rules);
  anchor_library("CUDALOAD_DRIVER");
  anchor_library("CUDALOAD_NVML");
}

void put_cudaload_first() {
  append_to_list("LD_AUDIT", auditor());
  // With an auditor, glibc sizes static thread-local storage before it has seen the program's
  // libraries. An allocator such as jemalloc needs more than it then leaves.
  const std::string tunable = "glibc.rtld.optional_static_tls=";
  if (variable("GLIBC_TUNABLES").find(tunable) == std::string::npos)
    append_to_list("GLIBC_TUNABLES", tunable + "8192");
  // The program will never call cudaload_explain().
  if (std::getenv("CUDALOAD_LOG") == nullptr) set_variable("CUDALOAD_LOG", "problems");
}

}  // namespace cudaload::run
