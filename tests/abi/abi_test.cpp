// What released programs rely on. The lists beside this file only grow: CI refuses a commit that
// takes a line out of one, or puts one anywhere but at its end.
#include <catch2/catch_test_macros.hpp>
#include <cudaload/cudaload.hpp>
#include <cudaload/table.hpp>

#include "platform/target.hpp"
#include "support/build_facts.hpp"
#include "support/files.hpp"
#include "support/libraries.hpp"
#include "support/output.hpp"

static_assert(sizeof(cudaload_options) == 80 && offsetof(cudaload_options, library) == 24);
static_assert(offsetof(cudaload_options, minimum_library_version) == 32);
static_assert(sizeof(cudaload_attempt) == 24 && sizeof(cudaload_entry_point) == 32);
static_assert(offsetof(cudaload_status, driver_path) == 32);
static_assert(offsetof(cudaload_status, attempt_count) == 64);
static_assert(CUDALOAD_REASON_NO_DEVICE == 15 && CUDALOAD_REASON_OUT_OF_MEMORY == 23);

namespace {

std::string source(const std::string& path) {
  return test::read_file(std::string(test::source_folder) + "/" + path);
}

// Each name that `text` has between `before` and `after`.
std::vector<std::string> names_between(const std::string& text, const std::string& before,
                                       char after) {
  std::vector<std::string> names;
  for (auto at = text.find(before); at != std::string::npos; at = text.find(before, at + 1)) {
    const std::size_t start = at + before.size();
    names.push_back(text.substr(start, text.find(after, start) - start));
  }
  return names;
}

bool exists_here(const std::string& name) {
  const auto has = [&name](const char* part) { return name.find(part) != std::string::npos; };
  const bool windows_only = has("D3D") || has("WGL");
  const bool linux_only = has("EGL") || has("Egl") || has("VDPAU");
  return cudaload::platform::is_windows ? !linux_only : !windows_only;
}

}  // namespace

TEST_CASE("The table's members are the released ones, in the released order") {
  const auto released = test::lines(source("tests/abi/table.txt"));
  CHECK(names_between(source("include/cudaload/generated/table.h"), " (*", ')') == released);
  CHECK(sizeof(cudaload::Table) == released.size() * sizeof(void*));
  void* library = test::open_library(test::shared_library());
  CHECK(test::find_function<std::size_t()>(library, "cudaload_table_size")() ==
        sizeof(cudaload::Table));
}

TEST_CASE("Every released symbol, and every classic entry point, is exported where it exists") {
  void* library = test::open_library(test::shared_library());
  for (const char* list : {"table.txt", "functions.txt", "classic.txt"}) {
    const auto names = test::lines(source(std::string("tests/abi/") + list));
    CHECK(names.size() > 10);
    for (const std::string& name : names) {
      CAPTURE(list, name);
      CHECK((test::find_symbol(library, name) != nullptr) == exists_here(name));
    }
  }
}

TEST_CASE("Every function of the C API is in the released list") {
  const std::string released = source("tests/abi/functions.txt");
  const auto declarations =
      names_between(source("include/cudaload/cudaload.h") + source("include/cudaload/hooks.h") +
                        source("include/cudaload/detail/runtime.h"),
                    "\nCUDALOAD_API ", '(');
  CHECK(declarations.size() == test::lines(released).size());
  for (const std::string& declaration : declarations) {
    CHECK_THAT(released, test::says(declaration.substr(declaration.rfind(' ') + 1) + "\n"));
  }
}
