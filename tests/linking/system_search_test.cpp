// The dynamic linker's cache and its built-in folders, in a root folder of the test's own.
#include <link.h>

#include "linking/beside.hpp"

namespace fs = std::filesystem;

namespace {

class Root : public test::TemporaryFolder {
 public:
  Root() {
    // The programs need no library that this one does not.
    dl_iterate_phdr(
        [](dl_phdr_info* module, std::size_t, void* root) {
          if (module->dlpi_name[0] == '/')
            static_cast<Root*>(root)->copy(module->dlpi_name, module->dlpi_name);
          return 0;
        },
        this);
    for (const auto& file : fs::recursive_directory_iterator(path())) {
      if (file.path().filename() == "libc.so.6")
        system_folder = file.path().parent_path().string().substr(path().size());
    }
    copy(test::shared_library(), system_folder + "/libcudaload.so.1");
  }

  void driver(const std::string& folder) const {
    copy(test::part("driver.so"), folder + "/libcuda.so.1");
  }

  void cache(const std::string& folders) const {
    test::write_file(*this / "etc/ld.so.conf", folders);
    REQUIRE(test::run_tool("/sbin/ldconfig", {"-X", "-r", path()}).status == 0);
  }

  /// The driver's folder, having checked that each way finds the one that the direct link does.
  [[nodiscard]] std::string found(const std::string& library_path = "") const {
    const std::string direct = found_by("direct", library_path);
    for (const char* way : test::cudaload_ways) CHECK(found_by(way, library_path) == direct);
    return fs::path(direct).parent_path();
  }

  std::string system_folder;

 private:
  void copy(const fs::path& from, const std::string& to) const {
    fs::create_directories(fs::path(path() + to).parent_path());
    fs::copy_file(from, path() + to, fs::copy_options::skip_existing);
  }

  [[nodiscard]] std::string found_by(const std::string& way,
                                     const std::string& library_path) const {
    constexpr int not_permitted = 77;
    copy(test::part("runpath_" + way), "/" + way);
    const auto outcome = test::run(test::program("in_root"), {path(), "/" + way, "file"},
                                   {{"LD_LIBRARY_PATH", library_path}});
    if (outcome.status == not_permitted) SKIP("Changing the root needs root, or user namespaces");
    CAPTURE(way, outcome.err);
    CHECK(outcome.status == 0);
    return outcome.out;
  }
};

}  // namespace

TEST_CASE_METHOD(Root,
                 "The cache comes after the variable, whichever folder that ends in, and before "
                 "the built-in folders") {
  driver("/cached");
  cache("/cached\n");
  CHECK(found() == "/cached");
  for (const std::string& folder :
       {std::string("/usr/lib64"), std::string("/lib64"), std::string("/usr/lib"), system_folder}) {
    driver(folder);
    CHECK(found() == "/cached");
    CHECK(found("/absent:" + folder) == folder);
  }
  fs::remove(*this / "cached/libcuda.so.1");
  CHECK(found() == system_folder);
}

TEST_CASE_METHOD(Root, "Of the cache's entries, the one for this processor is taken") {
  driver("/second");
  for (const char* folder : {"/first", "/second/glibc-hwcaps/power10", "/second/xeon_phi",
                             "/second/tls", "/second/glibc-hwcaps/x86-64-v2",
                             "/first/glibc-hwcaps/x86-64-v4", "/second/glibc-hwcaps/x86-64-v3"}) {
    CAPTURE(folder);
    driver(folder);
    cache("/first\n/second\n");
    CHECK_THAT(found(), !test::says("power10") && !test::says("/second/xeon_phi"));
  }
}
