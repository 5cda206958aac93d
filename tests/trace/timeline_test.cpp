// Timelines, as a JSON parser reads them; and every entry point, in each form of trace.
#include <catch2/generators/catch_generators.hpp>
#include <nlohmann/json.hpp>

#include "trace/every_point.hpp"
#include "trace/support.hpp"

using nlohmann::json;

namespace {

// In the order of the file, which is that of time for each thread.
std::vector<json> calls_in(const std::string& path) {
  std::vector<json> calls;
  for (json& event : json::parse(test::read_file(path))) {
    if (event.at("ph") == "X") calls.push_back(std::move(event));
  }
  return calls;
}

}  // namespace

TEST_CASE("A timeline has a slice for each call, with its values, and text stays text") {
  const test::TemporaryFolder folder;
  const std::string path = folder / "calls.JSON";
  const auto run = test::run_traced({"work", "work=a\"}],\\\t", "free-at-exit"},
                                    {{"CUDALOAD_TRACE", path}, {"CUDALOAD_FAIL", "cuMemFree@2"}});
  CHECK(run.err.empty());
  const auto calls = calls_in(path);
  REQUIRE(calls.size() == 18);
  CHECK(calls[1]["name"] == "cuMemAlloc_v2");
  CHECK(calls[1]["args"] ==
        json{{"code", "CUDA_SUCCESS"}, {"dptr", "0x10001000"}, {"bytesize", 4096}});
  CHECK(calls[5]["name"] == "cuLaunchKernelEx scale(float*, int)");
  CHECK(calls[5]["args"]["config.grid"] == "4x2x1");
  CHECK(calls[6]["args"] == json{{"code", "CUDA_ERROR_INVALID_DEVICE"}, {"ordinal", -1}});
  CHECK(calls[13]["args"]["f"] == "a\"}],\\\t");
  CHECK(calls[15]["args"]["injected"] == true);
  CHECK(calls[17]["name"] == "cuMemFree_v2");
}

TEST_CASE("A timeline keeps the time, and is whole when its program dies") {
  const test::TemporaryFolder folder;
  const auto start = std::chrono::steady_clock::now();
  const auto run = test::run_traced({"calls=1", "sleep=200", "calls=1", "await-trace=2", "die"},
                                    {{"CUDALOAD_TRACE", folder / "calls.json"}});
  const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
  CHECK(run.status == 71);
  const auto calls = calls_in(folder / "calls.json");
  REQUIRE(calls.size() == 2);
  const double between = calls[1]["ts"].get<double>() - calls[0]["ts"].get<double>();
  CHECK(between > 180000);
  CHECK(between < taken.count());
}

TEST_CASE("A timeline loses nothing when threads outrun its writer") {
  const test::TemporaryFolder folder;
  const auto run =
      test::run_traced({"calls=12000", "threads=200"}, {{"CUDALOAD_TRACE", folder / "calls.json"}});
  CAPTURE(run.err);
  REQUIRE(run.status == 0);
  struct Thread {
    int calls = 0;
    double end = 0;
  };
  std::map<int, Thread> threads;
  int wrong = 0;
  for (const json& call : calls_in(folder / "calls.json")) {
    Thread& thread = threads[call["tid"]];
    // A system may use the number of a thread that has ended again.
    if (thread.calls == 200 && call["args"]["device"] == 0) thread.calls = 0;
    if (call["args"]["device"] != thread.calls++ || call["ts"] < thread.end - 0.01) ++wrong;
    thread.end = call["ts"].get<double>() + call["dur"].get<double>();
    ++threads[0].calls;
  }
  CHECK(wrong == 0);
  CHECK(threads[0].calls == 12000 + 16 * 200);
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("Every entry point is traced with its arguments intact, and no bad pointer is followed") {
  const test::TemporaryFolder folder;
  const std::string path = folder / GENERATE("calls.txt", "calls.json");
  test::Environment environment = test::every_library_faked(folder);
  environment["CUDALOAD_TRACE"] = path;
  if (test::isolated(environment)) return test::call_every_point();
  if (test::is_isolated()) return;

  std::vector<std::string> traced;
  if (cudaload::support::ends_with(path, ".json")) {
    for (const json& call : calls_in(path)) traced.push_back(call["name"]);
  } else {
    const auto lines = test::lines(test::read_file(path));
    REQUIRE(!lines.empty());
    std::transform(lines.begin() + 1, lines.end(), std::back_inserter(traced), test::bare);
  }
  const auto expected = test::every_call();
  REQUIRE(expected.size() > 4200);
  REQUIRE(traced.size() == expected.size());
  for (std::size_t i = 0; i < traced.size(); ++i) {
    if (const auto name = traced[i].substr(0, traced[i].find_first_of("( ")); name != expected[i])
      FAIL(traced[i] << " is in the place of " << expected[i]);
  }
}
