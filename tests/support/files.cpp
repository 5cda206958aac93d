#include "support/files.hpp"

#include <catch2/catch_test_macros.hpp>
#include <fstream>
#include <map>
#include <random>
#include <sstream>

#include "platform/target.hpp"
#include "support/build_facts.hpp"
#include "support/process.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;

std::string downloaded(const std::string& name) {
  const fs::path path = fs::path(downloads_folder) / name;
  if (!fs::exists(path)) SKIP("NVIDIA's " << name << " needs a conda client, on x86-64 Linux");
  return path.string();
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::random_device random;
  do {
    path_ = fs::canonical(fs::temp_directory_path()) / ("cudaload-" + std::to_string(random()));
  } while (!fs::create_directory(path_));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string read_file(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

void write_file(const fs::path& path, const std::string& contents) {
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << contents;
}

void link_file(const fs::path& path, const fs::path& target) {
  fs::create_directories(path.parent_path());
  fs::create_symlink(target, path);
}

std::string fake(const std::string& name) {
  return (build_folder() / "fakes" / (name + module_suffix)).string();
}

std::string shared_library() {
  return (build_folder() /
          (cudaload::platform::is_windows ? "bin/cudaload.dll" : "lib/libcudaload.so"))
      .make_preferred()
      .string();
}

std::string real_driver_folder(int version) {
  const std::map<int, std::string> releases = {
      {12090, "575.57.08"}, {13010, "590.48.01"}, {13020, "595.45.04"}};
  return downloaded("cuda-compat-impl-" + releases.at(version) + "/cuda-compat");
}

std::string real_stub() {
  return downloaded("cuda-driver-dev_linux-64-13.2.75/targets/x86_64-linux/lib/stubs/libcuda.so");
}

}  // namespace test
