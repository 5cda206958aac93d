// Whole programs under each variable.
#include <catch2/generators/catch_generators.hpp>
#include <random>

#include "platform/target.hpp"
#include "trace/support.hpp"

using test::count_of;
using test::run_traced;
using test::says;
using test::usual_results;

namespace {

// The entry points of a text trace, separated by spaces.
std::string names_in(const std::string& trace) {
  std::string names;
  for (const std::string& line : test::lines(trace)) {
    const std::string call = test::bare(line);
    names += (names.empty() ? "" : " ") + call.substr(0, call.find('('));
  }
  return names;
}

// The words of the line of a table that ends in `name`.
std::vector<std::string> row_of(const std::string& table, const std::string& name) {
  for (const std::string& line : test::lines(table)) {
    if (!cudaload::support::ends_with(line, "  " + name)) continue;
    const auto words = cudaload::support::split(line, " ");
    return {words.begin(), words.end()};
  }
  FAIL("There is no row for " << name << " in\n" << table);
  return {};
}

}  // namespace

TEST_CASE("A trace to standard error has each call, however it is spelt, and changes no result") {
  const auto [kind, value] = GENERATE(std::pair("shared", "stderr"),
                                      std::pair("static", " StdErr "), std::pair("shared", "1"));
  const auto run = run_traced({"work"}, {{"CUDALOAD_TRACE", value}}, kind);
  CHECK(run.out == usual_results);
  CHECK(names_in(run.err) ==
        "cuInit cuMemAlloc_v2 cuMemcpyDtoD_v2 cuMemcpyDtoD_v2 cuModuleGetFunction "
        "cuLaunchKernelEx cuDeviceGet cuMemFree_v2");
  CHECK_THAT(run.err, says("f=\"scale(float*, int)\"") &&
                          says("config.grid=4x2x1, config.block=256x1x1, config.sharedMemBytes=48, "
                               "config.hStream=CU_STREAM_PER_THREAD"));
}

TEST_CASE("With no driver, a trace shows what the program was told") {
  const auto run =
      run_traced({"pattern=ig"}, {{"CUDALOAD_TRACE", "stderr"}, {"CUDALOAD_DRIVER", "none"}});
  CHECK(run.out == "100 3 ");
  CHECK_THAT(run.err, says("cuInit(Flags=0) = CUDA_ERROR_NO_DEVICE") &&
                          says("cuDeviceGet(ordinal=0) = CUDA_ERROR_NOT_INITIALIZED"));
}

TEST_CASE("A diagnosis during a call gets a line of its own") {
  const auto run = run_traced(
      {"pattern=i"},
      {{"CUDALOAD_TRACE", "stderr"}, {"CUDALOAD_LOG", "problems"}, {"FAKE_NO_DEVICE", "1"}});
  CHECK(test::lines(run.err).size() == 3);
  CHECK_THAT(run.err, says("cuInit(Flags=0 <unfinished ...>\ncudaload: ") &&
                          says("resumed>) = CUDA_ERROR_NO_DEVICE"));
}

TEST_CASE("A filter keeps names, patterns or failures, and kernels keep their names") {
  const auto traced = [](const char* filter) {
    return run_traced({"work"}, {{"CUDALOAD_TRACE", "stderr"}, {"CUDALOAD_TRACE_FILTER", filter}})
        .err;
  };
  CHECK(names_in(traced("cumem*, -cuMemcpyDtoD; cuInit,")) == "cuInit cuMemAlloc_v2 cuMemFree_v2");
  CHECK(test::bare(test::lines(traced("Failures")).at(0)) ==
        "cuDeviceGet(ordinal=-1) = CUDA_ERROR_INVALID_DEVICE");
  CHECK(traced("failures cuMem*").empty());
  CHECK_THAT(traced("*Launch*"), says("scale(float*, int)") && !says("cuModuleGetFunction"));
  CHECK_THAT(
      traced("cuMalloc"),
      says("\"cuMalloc\" is not an entry point. Every call is traced.") && says("cuMemFree_v2("));
}

TEST_CASE("A text trace ends with the call that a program died in") {
  const test::TemporaryFolder folder;
  const auto run = run_traced({"work", "die"}, {{"CUDALOAD_TRACE", folder / "calls"}});
  CHECK(run.status == 71);
  CHECK_THAT(test::lines(test::read_file(folder / "calls")).back(),
             says("cuStreamSynchronize(hStream=CU_STREAM_LEGACY") && !says(") = "));
}

TEST_CASE("A text trace from many threads begins and ends each call once") {
  const auto run = run_traced({"threads=50"}, {{"CUDALOAD_TRACE", "stderr"}});
  CHECK(count_of(run.err, "] cuDeviceGet(ordinal=") == 800);
  CHECK(count_of(run.err, ") = CUDA_SUCCESS, device=49 <") == 16);
  CHECK(count_of(run.err, " <unfinished ...>\n") ==
        count_of(run.err, "] <... cuDeviceGet resumed>"));
  CHECK(test::lines(run.err).size() == 800 + count_of(run.err, "resumed>"));
}

TEST_CASE("A summary counts calls, errors, bytes and launches, of all threads and up to exit") {
  const auto run = run_traced({"work", "work=a\nb", "work", "threads=1000", "free-at-exit"},
                              {{"CUDALOAD_TRACE", "summary"}});
  const auto copies = row_of(run.err, "cuMemcpyDtoD_v2");
  CHECK(copies.at(0) + " " + copies.at(1) + " " + copies.at(8) + " " + copies.at(9) ==
        "6 0 9.0 KiB");
  const auto devices = row_of(run.err, "cuDeviceGet");
  CHECK(devices.at(0) + " " + devices.at(1) == "16003 3");
  CHECK(row_of(run.err, "cuMemFree_v2").at(0) == "4");
  CHECK(row_of(run.err, "total").at(0) == "16026");
  CHECK(row_of(run.err, "scale(float*, int)").at(0) == "2");
  CHECK(row_of(run.err, "a\\x0ab").at(0) == "1");
}

TEST_CASE("A file that cannot be made is reported once, and the program goes on") {
  const test::TemporaryFolder folder;
  const std::string name = GENERATE("absent/calls.txt", "absent/calls.json");
  const auto run = run_traced({"work"}, {{"CUDALOAD_TRACE", folder / name}});
  CHECK(run.status == 0);
  CHECK(run.out == usual_results);
  CHECK(test::lines(run.err).size() == 1);
  CHECK_THAT(run.err, says("cannot be written") && says("calls.") && says("goes on"));
}

TEST_CASE("A later run replaces a trace, and a name can have the process in it") {
  const test::TemporaryFolder folder;
  for (const char* step : {"work", "version"})
    run_traced({step}, {{"CUDALOAD_TRACE", folder / "one.txt"}});
  std::filesystem::create_directory(folder / "many");
  run_traced({"work"}, {{"CUDALOAD_TRACE", folder / "many/%p.txt"}});
  CHECK_THAT(test::read_file(folder / "one.txt"), says("cuDriverGetVersion") && !says("cuInit"));
  const std::filesystem::path made = *std::filesystem::directory_iterator(folder / "many");
  CHECK_THAT(test::read_file(made), says("of process " + made.stem().string() + ","));
}

TEST_CASE("A fault fails the calls that it names, and the trace says so") {
  const auto run =
      run_traced({"work"}, {{"CUDALOAD_FAIL", " cumemcpydtod @ 2 = illegal_address ;cuMemFree_v2,"},
                            {"CUDALOAD_TRACE", "stderr"}});
  CHECK(run.out == "0 0 0 700 0 0 101 2\n");
  CHECK(count_of(run.err, "(injected)") == 2);
  CHECK(run_traced({"work"}, {{"CUDALOAD_FAIL", "@1=999"}}, "static").out ==
        "0 999 0 0 0 0 101 1\n");
}

TEST_CASE("A senseless fault is named, and fails cuInit") {
  const auto run = run_traced({"pattern=i"}, {{"CUDALOAD_FAIL", "cuMalloc"}});
  CHECK(run.out == "1 ");
  CHECK_THAT(run.err, says("CUDALOAD_FAIL is \"cuMalloc\". \"cuMalloc\" is not an entry point."));
}

TEST_CASE("Random faults fail the same calls under CUDALOAD_FAIL as in the simulator") {
  std::mt19937 random(13);
  const auto pick = [&](const std::vector<std::string>& all) { return all[random() % all.size()]; };
  std::size_t failures = 0;
  for (int round = 0; round < (cudaload::platform::is_windows ? 2 : 8); ++round) {
    std::string rules;
    for (int rule = 0; rule < 4; ++rule) {
      rules += pick({"", "cuDeviceGet", "CUDEVICEGETCOUNT"}) +
               pick({"@1", "@2", "@3", "@7", "@9", ""}) + pick({"", "=999", "=not_ready"}) + ",";
    }
    std::string letters = "pattern=i";
    for (int call = 0; call < 20; ++call) letters += pick({"g", "c", "v"});
    CAPTURE(rules, letters);
    const auto ours = run_traced({letters}, {{"CUDALOAD_DRIVER", "sim"}, {"CUDALOAD_FAIL", rules}});
    CHECK(ours.out ==
          run_traced({letters}, {{"CUDALOAD_DRIVER", "sim"}, {"CUDALOAD_SIM_FAIL", rules}}).out);
    failures += count_of(ours.out, "999 ") + count_of(ours.out, "600 ") + count_of(ours.out, "2 ");
  }
  CHECK(failures > 0);
}

TEST_CASE("The example of a hook keeps to its budget") {
  CHECK(test::run(test::program("memory_budget"), {}, {{"CUDALOAD_DRIVER", "sim"}}).out ==
        "The budget ran out after 3 buffers.\n");
}

TEST_CASE("A leak is reported with its size and its maker, and what is freed in the end is not") {
  const std::string kind = GENERATE("shared", "static");
  const auto run =
      run_traced({"work", "buffers=3", "stream", "free-at-exit"}, {{"CUDALOAD_LEAKS", "1"}}, kind);
  const auto report = test::lines(run.err);
  REQUIRE(report.size() > 4);
  CHECK(
      report[0] ==
      "cudaload: leak: device memory 0x100003e8 and 2 more, 3000 bytes in all, from cuMemAlloc_v2");
  CHECK(count_of(run.err, "cudaload: leak: ") == 2);
  CHECK_THAT(run.err, says("leak: stream 0x") && says("traced_" + kind) && !says("cudaload_trace"));
  if (!cudaload::platform::is_windows) CHECK_THAT(report[1], says("forget_buffers("));
  CHECK_THAT(report.back(), says("leaked 4 objects, with 3000 bytes."));
}

TEST_CASE("A call that was made to fail leaks nothing, nor does a release that comes too late") {
  const auto run =
      run_traced({"work", "work", "stream=destroy"},
                 {{"CUDALOAD_LEAKS", "yes"}, {"CUDALOAD_FAIL", "cuMemFree@1,cuMemAlloc@2"}});
  CHECK(run.out == "0 0 0 0 0 0 101 2\n0 2 0 0 0 0 101 1\n");
  CHECK(test::lines(run.err).size() == 1);
  CHECK_THAT(run.err, says("leaked 0 objects"));
}
