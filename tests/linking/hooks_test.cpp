// Preloaded hooks see the calls that they would see if the program linked the driver.
#include <catch2/generators/catch_generators.hpp>

#include "linking/beside.hpp"
#include "support/build_facts.hpp"

using test::part;
using test::says;

namespace {

struct Hooked : test::Tree {
  std::string file = driver("path");

  [[nodiscard]] test::Environment preloading(const std::string& hooks,
                                             const std::string& finds = "next") const {
    return {{"LD_LIBRARY_PATH", *this / "path"}, {"LD_PRELOAD", hooks}, {"HOOK_FINDS", finds}};
  }
};

std::size_t count(const std::string& text, const std::string& line) {
  const auto all = test::lines(text);
  return static_cast<std::size_t>(std::count(all.begin(), all.end(), line));
}

}  // namespace

TEST_CASE_METHOD(Hooked, "A hook sees each call once, however it gets it and passes it on") {
  // Two calls are by name, and one is through what cuGetProcAddress found.
  const auto [name, seen] = GENERATE(table<std::string, std::size_t>({{"exports", 2},
                                                                      {"exports_and_dlsym", 2},
                                                                      {"linked", 2},
                                                                      {"look_up", 1},
                                                                      {"everything", 3}}));
  for (const char* finds : {"next", "by dlopen"}) {
    for (const char* program : {"runpath", "rpath"}) {
      const std::string printed =
          same_as_direct({program}, "calls", preloading(part(name + ".so"), finds));
      CHECK(count(printed, name + ": cuCtxSynchronize") == seen);
      CHECK(count(printed, "driver: cuCtxSynchronize") == 3);
    }
  }
}

TEST_CASE_METHOD(Hooked, "Hooks see the calls that they would on NVIDIA's own driver") {
  for (const char* name : {"exports.so", "exports_and_dlsym.so", "look_up.so", "everything.so"}) {
    test::Environment environment = preloading(part(name));
    environment["LD_LIBRARY_PATH"] = test::real_driver_folder();
    CHECK_THAT(same_as_direct({"runpath"}, "calls without cuInit", environment), says("gave 1003"));
  }
}

TEST_CASE_METHOD(Hooked, "Two hooks see each call in the order that they were preloaded") {
  const std::string first = part("exports_and_dlsym.so");
  const std::string second = part("second.so");
  CHECK_THAT(same_as_direct({"runpath"}, "calls", preloading(first + ":" + second)),
             says("exports_and_dlsym: cuInit\nsecond: cuInit\ndriver: cuInit"));
  CHECK_THAT(same_as_direct({"rpath"}, "calls", preloading(second + ":" + first)),
             says("second: cuInit\nexports_and_dlsym: cuInit\ndriver: cuInit"));
}

TEST_CASE_METHOD(Hooked, "A hook sees a module's calls, whether preloaded or opened as global") {
  const std::string hook = part("everything.so");
  CHECK_THAT(
      same_as_direct({"runpath_host", "runpath_module"}, "calls", preloading(hook, "by dlopen")),
      says("everything: cuInit"));
  CHECK_THAT(same_as_direct({"runpath_host", part("exports.so"), "runpath_module"}, "calls",
                            preloading("", "by dlopen")),
             says("exports: cuInit"));
}

TEST_CASE_METHOD(Hooked, "A hook whose file has the driver's name is still a hook") {
  const std::string hook = driver("hook", "exports.so");
  CHECK_THAT(same_as_direct({"runpath"}, "calls", preloading(hook)),
             says("exports: cuInit\ndriver: cuInit"));
}

TEST_CASE_METHOD(Hooked, "A hook that finds the real functions as it starts") {
  SECTION("works if it links the driver") {
    CHECK_THAT(same_as_direct({"runpath"}, "calls", preloading(part("linked.so"), "at start")),
               says("linked: cuInit"));
  }
  const std::string hook = part("exports.so");
  SECTION("works if the shared library is preloaded after it") {
    const std::string expected =
        run({"runpath"}, "direct", "calls", preloading(hook, "at start")).out;
    CHECK_THAT(expected, says("exports: cuInit"));
    for (const std::string way : test::cudaload_ways) {
      const bool is_static = way.find("static") == 0;
      const auto environment =
          preloading(is_static ? hook + ":" + test::shared_library() : hook, "at start");
      CHECK(run({"runpath"}, way, "calls", environment).out == expected);
    }
  }
  SECTION("is otherwise passed over and named by the static library, where it would crash") {
    test::Environment environment = preloading(hook, "at start");
    environment["CUDALOAD_LOG"] = "1";
    const auto outcome = run({"runpath"}, "static", "calls", environment);
    CHECK(outcome.out == run({"runpath"}, "direct", "calls", preloading("")).out);
    CHECK_THAT(outcome.err, says(hook + " is passed over"));
  }
}

// A direct link asks dlsym for nothing, so these see what a hook that exports the name would.
TEST_CASE_METHOD(Hooked, "A hook that replaces only dlsym sees each call once") {
  for (const char* finds : {"from dlsym", "by dlopen", "next"}) {
    for (const char* way : test::cudaload_ways) {
      for (const auto& user :
           {std::vector<std::string>{"runpath"}, {"runpath_host", "runpath_module"}}) {
        const auto outcome = run(user, way, "calls", preloading(part("only_dlsym.so"), finds));
        CAPTURE(finds, way, user, outcome.out);
        CHECK(outcome.status == 0);
        CHECK(count(outcome.out, "only_dlsym: cuCtxSynchronize") == 3);
        CHECK(count(outcome.out, "driver: cuCtxSynchronize") == 3);
      }
    }
  }
}

TEST_CASE_METHOD(Hooked, "An auditor that takes a function's calls gets each once") {
  const test::Environment environment =
      test::with_auditor({{"LD_LIBRARY_PATH", *this / "path"}, {"AUDIT_CALLS", "1"}});
  for (const std::string way : {"direct", "shared", "static", "shared_table", "static_table"}) {
    const auto outcome = run({"runpath"}, way, "calls", environment);
    CAPTURE(way, outcome.out, outcome.err);
    CHECK(test::lines(outcome.out).at(1) == "cuInit gave 1000");
    CHECK(count(outcome.out, "driver: cuInit 0") == 1);
  }
}

TEST_CASE_METHOD(Hooked, "A preloaded replacement needs only a stub to link to") {
  driver("path", "stub.so");
  if (test::machine_has_driver()) SKIP("This machine has a driver");
  for (const std::string way : {"direct", "shared", "static", "shared_table", "static_table"}) {
    CAPTURE(way);
    CHECK_THAT(run({"runpath"}, way, "calls", preloading(part("replacement.so"))).out,
               says("replacement: cuInit 0\ncuInit gave 0\nreplacement: cuCtxSynchronize\n"));
  }
}

TEST_CASE_METHOD(Hooked,
                 "With no driver, a hook that would pass calls on to nothing does no harm") {
  for (const char* way : test::cudaload_ways) {
    test::Environment environment = preloading(part("everything.so"));
    environment["CUDALOAD_DRIVER"] = "none";
    const auto outcome = run({"runpath"}, way, "calls", environment);
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.out, says("cuInit gave 100"));
  }
}

TEST_CASE_METHOD(Hooked, "What is hidden stays hidden under a hook") {
  for (const char* way : test::cudaload_ways) {
    test::Environment environment = preloading(part("exports_and_dlsym.so"));
    environment["CUDALOAD_HIDE"] = "cuCtxSynchronize";
    const auto outcome = run({"runpath"}, way, "calls", environment);
    CHECK_THAT(outcome.out,
               says("801\n") && !says("driver: cuCtxSynchronize") && !says("it found"));
  }
}

TEST_CASE_METHOD(Hooked, "Variables, a stub and another cudaload are no hooks") {
  const std::string expected = run({"runpath"}, "direct", "calls", preloading("")).out;
  for (const std::string& preloaded :
       {part("variables.so"), part("stub.so"), test::shared_library()}) {
    for (const char* way : {"static", "shared_table", "static_table"}) {
      CAPTURE(preloaded, way);
      CHECK(run({"runpath"}, way, "calls", preloading(preloaded)).out == expected);
    }
  }
}

TEST_CASE_METHOD(Hooked, "Hooks see the calls that they would on a GPU", "[gpu]") {
  test::require_visible_gpu();
  for (const char* name : {"exports.so", "exports_and_dlsym.so", "look_up.so", "everything.so"}) {
    for (const char* finds : {"next", "by dlopen"}) {
      test::Environment environment = preloading(part(name), finds);
      environment.erase("LD_LIBRARY_PATH");
      CHECK_THAT(same_as_direct({"runpath"}, "calls", environment),
                 says("cuInit gave 0") && says("gave 1201"));
    }
  }
}

TEST_CASE_METHOD(Hooked, "A hook finds the driver loaded, wherever the program found it") {
  driver("bin/program");
  for (const char* finds : {"by dlopen", "if loaded"}) {
    for (const char* name : {"exports.so", "everything.so"}) {
      test::Environment environment = preloading(part(name), finds);
      environment["LD_LIBRARY_PATH"] = "";
      CHECK_THAT(same_as_direct({"runpath"}, "calls", environment),
                 says(": cuInit\ndriver: cuInit"));
    }
  }
}

TEST_CASE_METHOD(Hooked, "A library that comes after the driver in the symbol order is no hook") {
  test::Environment environment = preloading("");
  const std::string expected = run({"runpath"}, "direct", "calls", environment).out;
  CHECK(run({"runpath_host", "hooked_module"}, "static", "calls", environment).out == expected);
  environment["OPEN_FIRST"] = part("exports.so");
  CHECK(same_as_direct({"runpath"}, "calls", environment) == expected);
}
