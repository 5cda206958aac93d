// Runs the same source linked to the driver and in each of cudaload's ways, and compares.
#pragma once

#include <array>
#include <catch2/catch_test_macros.hpp>

#include "support/files.hpp"
#include "support/hardware.hpp"
#include "support/output.hpp"
#include "support/process.hpp"

namespace test {

constexpr std::array<const char*, 4> cudaload_ways = {"shared", "static", "shared_table",
                                                      "static_table"};

/// A file that tests/linking/CMakeLists.txt builds.
inline std::string part(const std::string& name) { return build_folder() / "linking" / name; }

inline Environment with_auditor(Environment environment) {
  environment["LD_AUDIT"] = part("auditor.so");
  // With an auditor, the thread-local storage of ThreadSanitizer's runtime has to fit in this.
  environment["GLIBC_TUNABLES"] = "glibc.rtld.optional_static_tls=2000000";
  return environment;
}

/// A folder with those files' run paths in it: bin/program/, bin/module/ and lib/.
class Tree : public TemporaryFolder {
 public:
  Tree() {
    link_file(*this / "lib", build_folder() / "lib");
    std::filesystem::create_directory(*this / "bin");
  }

  /// Puts a copy of a driver in a folder, and returns the file.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::string driver(const std::string& folder, const std::string& kind = "driver.so") const {
    std::string file = *this / (folder + "/libcuda.so.1");
    write_file(file, read_file(part(kind)));
    return file;
  }

  /// What "runpath" or "rpath" prints, or such a host with a module: {"rpath_host",
  /// "runpath_module"}.
  [[nodiscard]] Outcome run(const std::vector<std::string>& user, const std::string& way,
                            const std::string& task, const Environment& environment) const {
    if (user.size() == 1) return test::run(installed(user[0] + "_" + way), {task}, environment);
    std::vector<std::string> arguments(user.begin(), user.end());
    arguments.front() = task;
    arguments.back() = installed(user.back() + "_" + way + ".so");
    return test::run(installed(user[0]), arguments, environment);
  }

  /// What the direct link prints, having checked that every other way prints the same.
  [[nodiscard]] std::string same_as_direct(const std::vector<std::string>& user,
                                           const std::string& task,
                                           const Environment& environment) const {
    const Outcome direct = run(user, "direct", task, environment);
    CAPTURE(user, environment, direct.err);
    REQUIRE(direct.status == 0);
    for (const char* way : cudaload_ways) {
      const Outcome ours = run(user, way, task, environment);
      CAPTURE(way, ours.err);
      CHECK(ours.status == 0);
      CHECK(comparable(ours.out, task) == comparable(direct.out, task));
    }
    return comparable(direct.out, task);
  }

 private:
  // One file has many paths.
  static std::string comparable(const std::string& printed, const std::string& task) {
    if (task.find("file") == std::string::npos || printed.empty()) return printed;
    return std::filesystem::weakly_canonical(printed);
  }

  [[nodiscard]] std::string installed(const std::string& name) const {
    std::string copy = *this / ("bin/" + name);
    std::filesystem::copy_file(part(name), copy, std::filesystem::copy_options::skip_existing);
    return copy;
  }
};

}  // namespace test
