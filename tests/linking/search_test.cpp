// A program gets the file that it would get if it linked the driver.
#include <random>
#include <set>

#include "linking/beside.hpp"
#include "support/build_facts.hpp"

namespace fs = std::filesystem;
using test::part;
using test::Tree;

namespace {

const std::vector<std::vector<std::string>> users = {{"runpath"},
                                                     {"rpath"},
                                                     {"runpath_host", "runpath_module"},
                                                     {"runpath_host", "rpath_module"},
                                                     {"rpath_host", "runpath_module"},
                                                     {"rpath_host", "rpath_module"}};

class WorkingFolder {
 public:
  explicit WorkingFolder(const std::string& folder) { fs::current_path(folder); }
  ~WorkingFolder() { fs::current_path(before_); }
  WorkingFolder(const WorkingFolder&) = delete;
  WorkingFolder& operator=(const WorkingFolder&) = delete;

 private:
  fs::path before_ = fs::current_path();
};

}  // namespace

TEST_CASE_METHOD(Tree, "A module's driver is found on the module's own run path") {
  const std::string own = driver("bin/module");
  driver("bin/program");
  CHECK(same_as_direct({"runpath_host", "runpath_module"}, "file", {{"LD_LIBRARY_PATH", ""}}) ==
        own);
  CHECK(same_as_direct({"rpath_host", "rpath_module"}, "file", {{"LD_LIBRARY_PATH", ""}}) == own);
}

TEST_CASE(
    "Wherever drivers lie among the run paths, the variable and their subfolders, the same one is "
    "found") {
  const std::vector<std::string> folders = {"bin/program", "bin/module", "first", "second"};
  const std::vector<std::string> subfolders = {"",
                                               "",
                                               "",
                                               "",
                                               "/glibc-hwcaps/x86-64-v2",
                                               "/glibc-hwcaps/x86-64-v3",
                                               "/glibc-hwcaps/x86-64-v4",
                                               "/glibc-hwcaps/power10",
                                               "/tls",
                                               "/x86_64",
                                               "/haswell",
                                               "/tls/x86_64",
                                               "/x86_64/tls",
                                               "/avx512_1",
                                               "/xeon_phi",
                                               "/aarch64",
                                               "/atomics"};
  std::mt19937 random(1);
  std::set<std::string> winners;
  for (int round = 0; round < 36; ++round) {
    const Tree tree;
    tree.driver("last");
    for (auto more = 1 + random() % 6; more > 0; --more) {
      const std::string& folder = folders[random() % folders.size()];
      tree.driver(folder + subfolders[random() % subfolders.size()]);
    }
    CAPTURE(round);
    const std::string path =
        tree / "first//:" + tree / "absent;" + tree / "second:" + tree / "last";
    const auto& user = users[std::size_t(round) % users.size()];
    const std::string found = tree.same_as_direct(user, "file", {{"LD_LIBRARY_PATH", path}});
    // A hook that passes dlopen on makes itself the caller, whose run path is another.
    CHECK(tree.same_as_direct(
              user, "file", {{"LD_LIBRARY_PATH", path}, {"LD_PRELOAD", part("dlopen_hook.so")}}) ==
          found);
    winners.insert(found.substr(tree.path().size()));
  }
  CHECK(winners.size() >= 5);
}

TEST_CASE_METHOD(
    Tree, "Tokens, and relative and empty elements, mean what they do to the dynamic linker") {
  const std::string here = driver("work");
  const std::string inner = driver("work/inner");
  const std::string other = driver("other");
  const WorkingFolder working(*this / "work");
  const std::string elsewhere = *this / "other";
  for (const auto& [path, expected] :
       std::map<std::string, std::string>{{"$ORIGIN/../other", other},
                                          {".:" + elsewhere, here},
                                          {":" + elsewhere, here},
                                          {elsewhere + ":", other},
                                          {"inner:" + elsewhere, inner}}) {
    for (const char* task : {"file", "file after chdir"}) {
      CHECK(same_as_direct({"runpath"}, task, {{"LD_LIBRARY_PATH", path}}) == expected);
    }
  }
}

TEST_CASE_METHOD(Tree, "A preloaded driver is the driver, whatever its file is called") {
  driver("path");
  fs::rename(driver("preloaded"), *this / "any.so");
  CHECK(same_as_direct({"rpath"}, "file",
                       {{"LD_LIBRARY_PATH", *this / "path"}, {"LD_PRELOAD", *this / "any.so"}}) ==
        *this / "any.so");
}

TEST_CASE_METHOD(Tree, "A driver's dependency is found on the RPATH that it would inherit") {
  const std::string file = driver("path", "dependent_driver.so");
  test::link_file(*this / "bin/module/libfake_dependency.so",
                  test::build_folder() / "fakes/libfake_dependency.so");
  CHECK(same_as_direct({"runpath_host", "rpath_module"}, "file",
                       {{"LD_LIBRARY_PATH", *this / "path"}}) == file);
}

TEST_CASE_METHOD(Tree, "An auditor's or a dlopen hook's replacement is used") {
  test::Environment environment = {{"REDIRECT_FROM", "libcuda.so.1"},
                                   {"REDIRECT_TO", driver("replacement")}};
  std::string expected = environment["REDIRECT_TO"];
  // Not if passing the call on would have given the same file.
  bool hook_can_be_told = true;
  SECTION("with no other driver") {}
  SECTION("before one on the path and one on a run path") {
    environment["LD_LIBRARY_PATH"] = fs::path(driver("path")).parent_path();
    driver("bin/program");
    driver("bin/module");
  }
  SECTION("though it lies further down the path itself") {
    driver("path");
    environment["LD_LIBRARY_PATH"] = *this / "path:" + *this / "replacement";
  }
  SECTION("though it is the first on the path, behind a run path") {
    // A sanitizer passes dlopen on as a hook does.
    if (!test::sanitized) driver("bin/module");
    environment["LD_LIBRARY_PATH"] = *this / "replacement";
    hook_can_be_told = false;
  }
  SECTION("past a link that leads nowhere") {
    test::link_file(*this / "dangling/libcuda.so.1", *this / "gone");
    environment["LD_LIBRARY_PATH"] =
        *this / "dangling:" + fs::path(driver("path")).parent_path().string();
  }
  SECTION("and not when it redirects something else") {
    environment["REDIRECT_FROM"] = "libother.so";
    environment["LD_LIBRARY_PATH"] = fs::path(driver("path")).parent_path();
    driver("bin/program");
    expected = driver("bin/module");
  }
  const std::vector<std::string> user = {"rpath_host", "rpath_module"};
  CHECK(same_as_direct(user, "file", test::with_auditor(environment)) == expected);

  // A direct link does not call dlopen, so the auditor's outcome is the measure.
  if (!hook_can_be_told) return;
  environment["LD_PRELOAD"] = part("dlopen_hook.so");
  for (const char* way : test::cudaload_ways) {
    CAPTURE(way);
    CHECK(fs::weakly_canonical(run(user, way, "file", environment).out) == expected);
  }
}

TEST_CASE_METHOD(
    Tree, "A file that would crash the dynamic linker is stepped over under a dlopen hook too") {
  fs::resize_file(driver("cut"), 5000);
  const std::string good = driver("good");
  const test::Environment environment = {{"LD_LIBRARY_PATH", *this / "cut:" + *this / "good"},
                                         {"LD_PRELOAD", part("dlopen_hook.so")}};
  CHECK(run({"runpath"}, "direct", "file", environment).status != 0);
  for (const char* way : test::cudaload_ways)
    CHECK(run({"runpath"}, way, "file", environment).out == good);
}

TEST_CASE_METHOD(Tree, "A replacement for the file that the search comes to is used") {
  test::Environment environment = {{"LD_LIBRARY_PATH", *this / "path"},
                                   {"REDIRECT_FROM", driver("path", "stub.so")},
                                   {"REDIRECT_TO", driver("replacement")}};
  CHECK_THAT(same_as_direct({"runpath"}, "calls", test::with_auditor(environment)),
             test::says("cuInit gave 0"));

  environment["LD_PRELOAD"] = part("dlopen_hook.so");
  for (const char* way : test::cudaload_ways) {
    CHECK(run({"runpath"}, way, "file", environment).out == environment["REDIRECT_TO"]);
  }
}
