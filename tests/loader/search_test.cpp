// The ways that finding the driver fails on Linux, each with real files and a fresh process.
#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cudaload/cudaload.hpp>
#include <fstream>

#include "loader/info.hpp"

namespace fs = std::filesystem;
using test::says;

namespace {

// LD_LIBRARY_PATH=A:B, with a good driver in B.
struct Folders {
  test::TemporaryFolder top;
  std::string a = top / "A";
  std::string first = top / "A/libcuda.so.1";
  std::string good = top / "B/libcuda.so.1";
  std::string both = a + ":" + top / "B";

  Folders() {
    fs::create_directory(a);
    test::write_file(good, test::read_file(test::fake("small_driver")));
  }

  // The file in A is stepped over when there is another, and blamed when there is not.
  void expect_passed_over(const std::string& reason, const std::string& evidence) const {
    const auto with_good = test::info({{"LD_LIBRARY_PATH", both}});
    CHECK(with_good["usable"] == true);
    CHECK(with_good["driver"]["path"] == good);
    CHECK(with_good["tried"][0]["path"] == first);
    CHECK(with_good["tried"][0]["reason"] == reason);
    CHECK_THAT(with_good["message"], !says(first));

    if (test::machine_has_driver()) return;
    const auto alone = test::info({{"LD_LIBRARY_PATH", a}});
    CHECK(alone["reason"] == reason);
    CHECK(alone["driver"].is_null());
    CHECK_THAT(alone["message"], says(first) && says(evidence));
  }
};

std::string patched(std::string file, std::size_t offset, char byte) {
  file.at(offset) = byte;
  return file;
}

std::string driver_of(const std::string& program, const test::Environment& environment = {}) {
  const auto outcome = test::run(program, {}, environment);
  CHECK(outcome.status == 0);
  return outcome.out;
}

}  // namespace

TEST_CASE("With no driver, ten thousand calls make one search and print nothing") {
  const test::TemporaryFolder folder;
  test::link_file(folder / "libcuda.so.1", test::fake("stub_driver"));
  if (test::machine_has_driver()) SKIP("This machine has a driver");
  if (!test::isolated(
          {{"LD_LIBRARY_PATH", folder.path()}, {"FAKE_COUNT_OPENS_IN", folder / "opens"}})) {
    return;
  }
  fs::remove(std::getenv("FAKE_COUNT_OPENS_IN"));
  int errors = 0;
  for (int i = 0; i < 10000; ++i) {
    errors += cuCtxSynchronize() == CUDA_ERROR_NOT_INITIALIZED && cuInit(0) == CUDA_ERROR_NO_DEVICE
                  ? 1
                  : 0;
  }
  CHECK(errors == 10000);
  CHECK(test::read_file(std::getenv("FAKE_COUNT_OPENS_IN")) == "x");
}

TEST_CASE("libcuda.so, which is often a stub, is never opened") {
  const Folders folders;
  test::link_file(folders.a + "/libcuda.so", test::fake("stub_driver"));
  fs::rename(folders.good, folders.first);
  const auto report =
      test::info({{"LD_LIBRARY_PATH", folders.a}, {"FAKE_COUNT_OPENS_IN", folders.top / "opens"}});
  CHECK(report["driver"]["path"] == folders.first);
  CHECK(test::read_file(folders.top / "opens") == "x");
}

TEST_CASE("NVIDIA's stub is stepped over") {
  const Folders folders;
  test::link_file(folders.first, test::real_stub());
  folders.expect_passed_over("stub_driver", "LD_LIBRARY_PATH");
}

TEST_CASE("A stub is closed again, so that cudart gets the driver that cudaload chose") {
  const test::TemporaryFolder folder;
  test::link_file(folder / "libcuda.so.1", test::real_stub());
  if (!test::isolated({{"LD_LIBRARY_PATH", folder.path() + ":" + test::real_driver_folder()}}))
    return;
  const auto cuda = cudaload::load();
  CHECK(cuda.driver_version() == 13020);
  CHECK(cuda.driver_release() == std::string("595.45.04"));
  CHECK_FALSE(test::is_loaded(test::real_stub()));
  CHECK(test::open_library("libcuda.so.1") == test::open_library(cuda.driver_path()));
}

TEST_CASE("An empty placeholder is stepped over") {
  const Folders folders;
  test::write_file(folders.first, "");
  folders.expect_passed_over("placeholder_driver", "no GPU access");
}

TEST_CASE("The first 3 MB of a real driver are stepped over") {
  const Folders folders;
  std::string start(3000000, '\0');
  std::ifstream(test::real_driver_folder() + "/libcuda.so.1").read(start.data(), 3000000);
  test::write_file(folders.first, start);
  folders.expect_passed_over("damaged_driver", "3000000 bytes");

  fs::resize_file(folders.first, fs::file_size(test::real_driver_folder() + "/libcuda.so.1"));
  folders.expect_passed_over("damaged_driver", "never written");
}

TEST_CASE("Whatever else is not a library is stepped over") {
  const Folders folders;
  std::string evidence = "not a regular file";
  SECTION("a cut-off file") {
    test::write_file(folders.first, test::read_file(folders.good).substr(0, 2000));
    evidence = "cut off";
  }
  SECTION("text") {
    test::write_file(folders.first, std::string(100, 'x'));
    evidence = "not an ELF file";
  }
  SECTION("a dangling link") {
    test::link_file(folders.first, folders.top / "gone");
    evidence = "does not exist";
  }
  SECTION("a folder") { fs::create_directory(folders.first); }
  SECTION("a named pipe") { REQUIRE(mkfifo(folders.first.c_str(), 0600) == 0); }
  folders.expect_passed_over("damaged_driver", evidence);
}

TEST_CASE("A file for another architecture is stepped over, and blamed last") {
  const Folders folders;
  const std::string driver = test::read_file(folders.good);
  test::write_file(folders.first, patched(driver, EI_CLASS, ELFCLASS32));
  folders.expect_passed_over("wrong_architecture", "32-bit");

  constexpr std::size_t machine = offsetof(Elf64_Ehdr, e_machine);
  const bool on_arm = driver[machine] != EM_X86_64;
  test::write_file(folders.first,
                   patched(driver, machine, static_cast<char>(on_arm ? EM_X86_64 : EM_AARCH64)));
  folders.expect_passed_over("wrong_architecture", on_arm ? "x86-64" : "AArch64");

  test::write_file(folders.good, "");
  CHECK(test::info({{"LD_LIBRARY_PATH", folders.both}})["reason"] != "wrong_architecture");
}

TEST_CASE("A driver's missing dependency is named, and one beside it is found") {
  const Folders folders;
  fs::copy_file(test::fake("dependent_driver"), folders.first);
  folders.expect_passed_over("missing_dependency", "needs libfake_dependency.so");

  fs::copy_file(test::build_folder() / "fakes/libfake_dependency.so",
                folders.a + "/libfake_dependency.so");
  CHECK(test::info({{"CUDALOAD_DRIVER", folders.a}})["driver"]["path"] == folders.first);
}

TEST_CASE("A release with a missing import is stepped over and named") {
  const Folders folders;
  test::write_file(folders.a + "/libcuda.so.999.95.05",
                   test::read_file(test::fake("incomplete_driver")));
  test::link_file(folders.first, "libcuda.so.999.95.05");
  folders.expect_passed_over("unloadable_driver", "nowhere_defined");

  test::write_file(folders.a + "/libnvcuvid.so.999.95.05",
                   test::read_file(test::fake("incomplete_driver")));
  test::link_file(folders.a + "/libnvcuvid.so.1", "libnvcuvid.so.999.95.05");
  const auto tried = test::info({{"LD_LIBRARY_PATH", folders.both}},
                                {"--no-codecs"})["video"]["decode"]["tried"][0];
  CHECK_THAT(tried["message"], says("libnvcuvid.so.1") && says("nowhere_defined"));
}

TEST_CASE("A library that is no driver, or is cudaload itself, is stepped over") {
  const Folders folders;
  test::link_file(folders.first, test::build_folder() / "fakes/libfake_dependency.so");
  folders.expect_passed_over("not_a_driver", "cuDriverGetVersion");

  fs::remove(folders.first);
  test::link_file(folders.first, test::shared_library());
  folders.expect_passed_over("not_a_driver", "cudaload itself");
  CHECK(driver_of(test::program("driver_path_shared"), {{"LD_LIBRARY_PATH", folders.both}}) ==
        folders.good);
}

TEST_CASE("The program's RUNPATH and RPATH are searched in the dynamic linker's order") {
  for (const std::string name : {"driver_path_shared", "driver_path_static", "driver_path_rpath"}) {
    CAPTURE(name);
    const Folders folders;
    const std::string program = folders.top / "bin/program";
    test::write_file(program, "");
    fs::copy_file(test::program(name), program, fs::copy_options::overwrite_existing);
    test::link_file(folders.top / "lib", test::build_folder() / "lib");
    const std::string own = folders.top / "bin/driver/libcuda.so.1";
    test::write_file(own, test::read_file(folders.good));

    CHECK(driver_of(program) == own);
    const test::Environment with_path = {{"LD_LIBRARY_PATH", folders.both}};
    CHECK(driver_of(program, with_path) == (name == "driver_path_rpath" ? own : folders.good));
    test::write_file(own, test::read_file(test::fake("stub_driver")));
    CHECK(driver_of(program, with_path) == folders.good);
  }
}

TEST_CASE("A set-uid program ignores cudaload's variables") {
  const Folders folders;
  const std::string program = folders.top / "program";
  fs::copy_file(test::program("driver_path_static"), program);
  const test::Environment environment = {{"CUDALOAD_DRIVER", folders.good}, {"CUDALOAD_LOG", "1"}};
  REQUIRE(test::run(program, {}, environment).out == folders.good);

  constexpr uid_t nobody = 65534;
  if (chown(program.c_str(), nobody, nobody) != 0) SKIP("Making a set-uid program needs root");
  fs::permissions(program, fs::perms::set_uid, fs::perm_options::add);
  const auto outcome = test::run(program, {"secure?"}, environment);
  if (outcome.status == test::skipped_status) SKIP("The set-uid bit has no effect here");
  CHECK(outcome.out != folders.good);
  CHECK_THAT(outcome.err, !says("cudaload"));
}

TEST_CASE("A driver that is in the process wins, and conflicts with a request for another") {
  if (test::on_real_driver(13020)) {
    test::open_library(test::real_driver_folder(12090) + "/libcuda.so.575.57.08");
    CHECK(cudaload::load().driver_version() == 12090);
  }
  if (test::isolated({{"CUDALOAD_DRIVER", test::real_driver_folder(13020)}})) {
    test::open_library(test::real_driver_folder(12090) + "/libcuda.so.1");
    CHECK(cudaload::load().reason() == cudaload::Reason::driver_conflict);
    CHECK_THAT(cudaload::load().message(), says("CUDALOAD_DRIVER") && says("575.57.08"));
  }
}

TEST_CASE("A stub that is in the process is stepped over and named") {
  if (!test::on_real_driver(13020)) return;
  test::open_library(test::real_stub());
  const auto cuda = cudaload::load();
  CHECK(cuda.driver_version() == 13020);
  CHECK(cuda.attempts().begin()->reason == cudaload::Reason::stub_driver);
  CHECK_THAT(cuda.attempts().begin()->message, says(test::real_stub()) && says("has loaded it"));
}

TEST_CASE("A driver outside the search path gets its own PTX compiler") {
  if (!test::isolated({{"CUDALOAD_DRIVER", test::real_driver_folder(13020)},
                       {"LD_LIBRARY_PATH", test::real_driver_folder(12090)}})) {
    return;
  }
  REQUIRE(cudaload::load().driver_version() == 13020);
  const std::string compiler = "libnvidia-ptxjitcompiler.so.1";
  CHECK(test::open_library(compiler) ==
        test::open_library(test::real_driver_folder(13020) + "/" + compiler));
}

TEST_CASE("CUDALOAD_LOG tells a program that only links the library what happened") {
  const Folders folders;
  test::write_file(folders.first, "");
  test::Environment environment = {{"LD_LIBRARY_PATH", folders.both}};
  CHECK(test::run(test::program("drop_in"), {}, environment).err.empty());

  environment["CUDALOAD_LOG"] = "1";
  const auto log = test::lines(test::run(test::program("drop_in"), {}, environment).err);
  REQUIRE(log.size() >= 3);
  CHECK_THAT(log[0], says("cudaload: " + folders.first) && says("placeholder"));
  CHECK_THAT(log[1], says("Using " + folders.good));
  CHECK_THAT(log[2], says("cuDeviceGet is not exported"));
}

TEST_CASE("CUDALOAD_LOG=problems has a cudaload_open that fails, and not one that succeeds") {
  if (!test::isolated({{"CUDALOAD_LOG", "problems"}})) return;
  const test::TemporaryFolder folder;
  REQUIRE(std::freopen((folder / "log").c_str(), "w", stderr) != nullptr);
  CHECK(cudaload_open(test::fake("plain_driver").c_str(), nullptr) != nullptr);
  CHECK(test::read_file(folder / "log").empty());
  CHECK(cudaload_open((folder / "absent.so").c_str(), nullptr) == nullptr);
  CHECK_THAT(test::read_file(folder / "log"), says("absent.so does not exist"));
}
