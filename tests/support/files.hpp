// Files for tests: scratch folders, the fakes that this build made, and NVIDIA's real ones.
#pragma once

#include <filesystem>
#include <string>

namespace test {

/// A new folder that is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] std::string path() const { return path_.string(); }
  std::string operator/(const std::string& name) const { return (path_ / name).string(); }

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);

/// These make the folders that the new file needs.
void write_file(const std::filesystem::path& path, const std::string& contents);
void link_file(const std::filesystem::path& path, const std::filesystem::path& target);

/// The path of a library that cudaload_fake() in tests/CMakeLists.txt built.
std::string fake(const std::string& name);

/// This build's libcudaload.so or cudaload.dll.
std::string shared_library();

/// The folder with NVIDIA's own libcuda.so.1 for CUDA 12090, 13010 or 13020. It loads without a
/// GPU. These skip the test if the download was not possible.
std::string real_driver_folder(int version = 13020);
std::string real_stub();

}  // namespace test
