// Finding the driver on Windows.
#include <cudaload/cudaload.hpp>

#include "loader/info.hpp"
#include "platform/host.hpp"

namespace fs = std::filesystem;
using test::says;

namespace {

// Puts a file in System32 for a while. Only Wine's own prefix is a fit place for that.
class InSystem32 {
 public:
  InSystem32(const std::string& name, const std::string& contents)
      : path(cudaload::platform::read_host().system_folders.at(0) + "\\" + name) {
    const bool wine =
        test::find_symbol(test::open_library("ntdll.dll"), "wine_get_version") != nullptr;
    if (!wine || fs::exists(path)) SKIP("This test writes to System32, so it runs only under Wine");
    test::write_file(path, contents);
  }
  ~InSystem32() { fs::remove(path); }  // NOLINT(bugprone-exception-escape): that ends the test.
  InSystem32(const InSystem32&) = delete;
  InSystem32& operator=(const InSystem32&) = delete;

  const std::string path;
};

}  // namespace

TEST_CASE("Only System32 is searched: not the working folder, PATH or the program's folder") {
  const std::string driver = test::read_file(test::fake("small_driver"));
  const test::TemporaryFolder folder;
  test::write_file(folder / "nvcuda.dll", driver);
  fs::copy_file(test::program("cudaload-info"), folder / "info.exe");
  const fs::path before = fs::current_path();
  fs::current_path(folder.path());
  const auto planted =
      test::run(folder / "info.exe", {"--json"},
                {{"PATH", folder.path()}, {"FAKE_COUNT_OPENS_IN", folder / "opens"}});
  fs::current_path(before);
  CHECK_FALSE(fs::exists(folder / "opens"));
  CHECK_THAT(planted.out, says("usable") && !says(fs::path(folder.path()).filename().string()));

  const InSystem32 installed("nvcuda.dll", driver);
  CHECK(test::info({{"PATH", folder.path()}})["driver"]["path"] == installed.path);
}

TEST_CASE("A damaged DLL gives its Win32 error, and no dialog to wait for") {
  const test::TemporaryFolder folder;
  for (const std::size_t length : {0U, 100U, 2000U}) {
    test::write_file(folder / "nvcuda.dll",
                     test::read_file(test::fake("small_driver")).substr(0, length));
    const auto report = test::info({{"CUDALOAD_DRIVER", folder.path()}});
    CHECK(report["usable"] == false);
    CHECK_THAT(report["message"], says("nvcuda.dll") && says("Win32 error"));
  }
}

TEST_CASE("A driver's dependency is taken from beside it, and never from PATH") {
  const test::TemporaryFolder folder;
  const fs::path fakes = test::build_folder() / "fakes";
  fs::copy_file(test::fake("dependent_driver"), folder / "nvcuda.dll");
  const test::Environment environment = {{"CUDALOAD_DRIVER", folder.path()},
                                         {"PATH", fakes.string()}};
  const auto report = test::info(environment);
  CHECK(report["reason"] == "missing_dependency");
  CHECK_THAT(report["message"], says("Win32 error 126"));

  fs::copy_file(fakes / "libfake_dependency.dll", folder / "libfake_dependency.dll");
  CHECK(test::info(environment)["usable"] == true);
}

TEST_CASE("A path may have any letters in it, by variable or by argument") {
  const test::TemporaryFolder folder;
  const std::string path = folder / "\xd0\x94\xd1\x80\xe9\xa9\xb1\xe5\x8a\xa8 \xc3\xa9\\nvcuda.dll";
  test::write_file(fs::u8path(path), test::read_file(test::fake("small_driver")));
  CHECK(test::info({{"CUDALOAD_DRIVER", path}})["driver"]["path"] == path);
  CHECK(test::info({}, {"--driver", path})["driver"]["path"] == path);
}

TEST_CASE("cudaload.dll under the driver's name is not taken for a driver") {
  const test::TemporaryFolder folder;
  fs::copy_file(test::shared_library(), folder / "nvcuda.dll");
  CHECK(test::info({{"CUDALOAD_DRIVER", folder.path()}})["reason"] == "not_a_driver");
}
