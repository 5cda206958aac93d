// Forks, descriptors, signals and privileges.
#include <cudaload/table.h>
#include <sys/stat.h>
#include <unistd.h>

#include <catch2/generators/catch_generators.hpp>
#include <cudaload/hooks.hpp>

#include "linking/beside.hpp"
#include "support/build_facts.hpp"
#include "trace/support.hpp"

using test::read_file;
using test::run_traced;
using test::says;
using test::usual_results;

TEST_CASE("A forked child has a file, faults and leaks of its own") {
  const test::TemporaryFolder folder;
  const std::string ending = GENERATE(".txt", ".json");
  // Under a sanitizer or an emulator, the child of a threaded process cannot safely start a thread.
  if (ending == ".json" && (test::sanitized || *test::emulator != '\0')) return;
  const auto run =
      run_traced({"buffers=1", "calls=1", "fork"}, {{"CUDALOAD_TRACE", folder / ("calls" + ending)},
                                                    {"CUDALOAD_LEAKS", "1"},
                                                    {"CUDALOAD_FAIL", "cuDeviceGet@2"}});
  const std::string child = run.out.substr(0, run.out.find(' '));
  CHECK(run.out == child + " 0\n");
  CHECK_THAT(read_file(folder / ("calls" + ending)), says("cuMemAlloc_v2") && says("injected"));
  CHECK_THAT(read_file(folder / ("calls." + child + ending)),
             says("222") && !says("cuMemAlloc_v2") && !says("injected"));
  CHECK_THAT(run.err, says("Process " + child + " leaked 0 objects") && says("leaked 1 object,"));
}

TEST_CASE("A child that outlives its parent leaves the parent's trace whole") {
  const test::TemporaryFolder folder;
  run_traced({"buffers=1", "orphan"}, {{"CUDALOAD_TRACE", folder / "calls.txt"}});
  const auto has_child = [&] {
    const std::filesystem::directory_iterator files(folder.path());
    return std::any_of(begin(files), end(files), [](const auto& file) {
      return read_file(file).find("222") != std::string::npos &&
             file.path().filename() != "calls.txt";
    });
  };
  for (int tries = 0; tries < 2000 && !has_child(); ++tries) usleep(10000);
  CHECK(has_child());
  CHECK_THAT(read_file(folder / "calls.txt"), says("cuMemAlloc_v2"));
}

// A sanitizer's runtime allows neither of these, and an emulator has threads of its own.
#if !defined(__SANITIZE_THREAD__) && !defined(__clang__) && defined(__x86_64__)
TEST_CASE(
    "A traced program ends by exit in a signal's handler, and by the end of its last thread") {
  const test::TemporaryFolder folder;
  CHECK(run_traced({"free-at-exit", "alarm"}, {{"CUDALOAD_TRACE", folder / "calls.txt"}}).status ==
        0);
  CHECK_THAT(read_file(folder / "calls.txt"), says("cuMemFree_v2"));
  CHECK(
      run_traced({"buffers=1", "end-thread"}, {{"CUDALOAD_TRACE", folder / "calls.json"}}).status ==
      0);
  CHECK_THAT(read_file(folder / "calls.json"), says("cuMemAlloc_v2"));
}

TEST_CASE("Exit in a signal's handler never waits for the call that it has interrupted") {
  const auto [variable, value] =
      GENERATE(std::pair("CUDALOAD_LEAKS", "1"), std::pair("CUDALOAD_FAIL", "cuMemFree@999999999"),
               std::pair("CUDALOAD_TRACE", "summary"));
  CAPTURE(variable);
  // The signal finds a lock held only in some of the runs.
  for (int round = 0; round < 50; ++round)
    REQUIRE(run_traced({"alarm-among-locks"}, {{variable, value}}).status == 0);
}
#endif

TEST_CASE("init's own calls are traced, and can be made to fail") {
  const test::TemporaryFolder folder;
  if (!test::isolated({{"CUDALOAD_DRIVER", test::fake("trace_driver")},
                       {"CUDALOAD_TRACE", folder / "calls.txt"},
                       {"CUDALOAD_FAIL", "cuInit=NO_DEVICE"}}))
    return;
  CHECK(cudaload_init(0, nullptr)->init_result == CUDA_ERROR_NO_DEVICE);
  CHECK_THAT(test::OwnTrace().line(), says("cuInit(") && says("injected"));
}

TEST_CASE("The settings' words for off make no file and no fault, and a stream is shared") {
  const auto off = run_traced(
      {"work"}, {{"CUDALOAD_TRACE", "None"}, {"CUDALOAD_FAIL", "off"}, {"CUDALOAD_LEAKS", "1"}});
  CHECK(off.out == usual_results);
  CHECK_FALSE(std::filesystem::exists("None"));
  CHECK_THAT(run_traced({"work"}, {{"CUDALOAD_TRACE", "stdout"}}).err, says("/dev/stdout"));
  CHECK_THAT(run_traced({"work", "work"}, {{"CUDALOAD_TRACE", "/dev/stdout"}}).out,
             says("# cudaload trace") && says(usual_results));
}

TEST_CASE("A thread can be cancelled in a traced call") {
  const auto run = run_traced({"cancel", "work"}, {{"CUDALOAD_TRACE", "stderr"}});
  CHECK(run.out == "1\n" + std::string(usual_results));
  CHECK_THAT(run.err, says("cuEventSynchronize(hEvent=NULL <unfinished ...>\n"));
}

TEST_CASE("A full disk is reported once, and the program goes on") {
  const test::TemporaryFolder folder;
  const std::string path = folder / GENERATE("calls.txt", "calls.json");
  const auto check = [](const test::Outcome& run, const char* cause) {
    CHECK(run.status == 0);
    CHECK(run.out == usual_results);
    CHECK(test::lines(run.err).size() == 1);
    CHECK_THAT(run.err, says(cause));
  };
  check(run_traced({"limit=4000", "calls=20000", "work"}, {{"CUDALOAD_TRACE", path}}),
        "File too large");
  CHECK(read_file(path).size() > 100);
  if (path.back() == 'n') {
    check(run_traced({"limit=4000", "calls=100", "work"}, {{"CUDALOAD_TRACE", path}}),
          "File too large");
    CHECK_THAT(read_file(path), Catch::Matchers::EndsWith("}}\n]\n"));
  }
  std::filesystem::remove(path);
  test::link_file(path, "/dev/full");
  check(run_traced({"work"}, {{"CUDALOAD_TRACE", path}}), "No space left");
  std::filesystem::remove(path);
  REQUIRE(mkfifo(path.c_str(), 0600) == 0);
  check(run_traced({"work"}, {{"CUDALOAD_TRACE", path}}), "cannot be written");
}

TEST_CASE("A trace to a pipe that has closed does not end the program") {
  const auto run =
      run_traced({"break-stderr", "work"}, {{"CUDALOAD_TRACE", GENERATE("stderr", "summary")}});
  CHECK(run.status == 0);
  CHECK(run.out == usual_results);
}

TEST_CASE("A trace stays out of a file that has taken its descriptor") {
  const test::TemporaryFolder folder;
  const auto run = run_traced({"calls=1", "reuse=" + folder / "own", "work"},
                              {{"CUDALOAD_TRACE", folder / "calls"}});
  CHECK(run.out == usual_results);
  CHECK(read_file(folder / "own").empty());
  CHECK_THAT(run.err, says("Bad file descriptor"));
}

TEST_CASE("A trace takes no more memory for twenty times the calls") {
  const test::TemporaryFolder folder;
  test::link_file(folder / "calls.json", "/dev/null");
  const std::string where = GENERATE(true, false) ? "summary" : folder / "calls.json";
  // A sanitizer keeps what has been freed.
  const auto run = run_traced({"calls=10000", "sleep=150", "peak", "calls=200000", "peak"},
                              {{"CUDALOAD_TRACE", where},
                               {"ASAN_OPTIONS", "quarantine_size_mb=0:intercept_tls_get_addr=0"}});
  const auto kibibytes = test::lines(run.out);
  REQUIRE(kibibytes.size() == 2);
  CHECK(std::stol(kibibytes[1]) - std::stol(kibibytes[0]) < 4096);
  CHECK_THAT(run.err, !says("cannot"));
}

TEST_CASE("A program that lacks the trace library says so once, and goes on") {
  const test::TemporaryFolder folder;
  std::filesystem::create_directory(folder / "bin");
  std::filesystem::copy_file(test::program("traced_static"), folder / "bin/traced");
  const auto run =
      test::run(folder / "bin/traced", {"work"},
                {{"CUDALOAD_DRIVER", test::fake("trace_driver")}, {"CUDALOAD_LEAKS", "1"}});
  CHECK(run.out == usual_results);
  CHECK(test::lines(run.err).size() == 1);
  CHECK_THAT(run.err, says("libcudaload_trace.so.1 is not in " + folder / "bin"));
}

#ifdef HAS_PRELOADED_HOOKS
TEST_CASE_METHOD(test::Tree,
                 "Under a preloaded hook a call is traced once, and the hook sees what it did") {
  driver("path");
  test::Environment hooked = {{"LD_LIBRARY_PATH", *this / "path"},
                              {"HOOK_FINDS", "next"},
                              {"LD_PRELOAD", test::part(GENERATE("exports.so", "look_up.so"))}};
  const std::string usual = run({"runpath"}, "direct", "calls", hooked).out;
  hooked["CUDALOAD_TRACE"] = "stderr";
  for (const char* way : test::cudaload_ways) {
    const auto traced = run({"runpath"}, way, "calls", hooked);
    CAPTURE(way, traced.err);
    CHECK(traced.out == usual);
    CHECK(test::count_of(traced.err, "] cuInit(") == 1);
  }
}

TEST_CASE("Under a preloaded hook, a hook in code gets a call once") {
  if (!test::isolated({{"CUDALOAD_DRIVER", test::part("driver.so")},
                       {"HOOK_FINDS", "next"},
                       {"LD_PRELOAD", test::part("exports.so")}}))
    return;
  int calls = 0;
  const auto hook =
      CUDALOAD_HOOK(cuInit, [&](auto next, unsigned flags) { return ++calls, next(flags); });
  CHECK(cuInit(0) == CUDA_SUCCESS);
  CHECK(cudaload_get_table()->cuInit(0) == CUDA_SUCCESS);
  CHECK(calls == 2);
}
#endif

// An emulator and a sanitizer each keep a program from being set-uid, so they do not run this.
#ifdef CAN_BE_SET_UID
TEST_CASE("A set-uid program ignores the variables") {
  if (geteuid() != 0) SKIP("Making a set-uid program needs root.");
  const test::TemporaryFolder folder;
  const std::string program = folder / "traced";
  std::filesystem::copy_file(test::program("traced_static"), program);
  std::filesystem::copy_file(test::build_folder() / "lib/libcudaload_trace.so.1",
                             folder / "libcudaload_trace.so.1");
  REQUIRE(chmod(folder.path().c_str(), 0777) == 0);
  const test::Environment asked = {{"CUDALOAD_TRACE", folder / "calls"},
                                   {"CUDALOAD_FAIL", "cuDriverGetVersion=999"},
                                   {"CUDALOAD_LEAKS", "1"}};
  CHECK(test::run(program, {"pattern=v"}, asked).out == "999 ");
  REQUIRE(std::filesystem::remove(folder / "calls"));

  REQUIRE((chown(program.c_str(), 65534, 65534) == 0 && chmod(program.c_str(), 04755) == 0));
  if (test::run(program, {"secure"}).out != "1\n") SKIP("The set-uid bit has no effect here.");
  const auto run = test::run(program, {"pattern=v"}, asked);
  CHECK(run.out + run.err == "0 ");
  CHECK(!std::filesystem::exists(folder / "calls"));
}
#endif
