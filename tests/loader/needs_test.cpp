// cudaload-info --needs.
#include <catch2/generators/catch_generators.hpp>
#include <cudaload/cudaload.hpp>
#include <random>

#include "loader/info.hpp"
#include "support/build_facts.hpp"

using nlohmann::json;
using test::says;

namespace {

using Files = std::vector<std::string>;

test::Outcome tool(Files arguments, const std::string& input = {}) {
  arguments.insert(arguments.begin(), "--needs");
  return test::run(test::program("cudaload-info"), arguments, {}, input);
}

json needs(const std::string& input) { return json::parse(tool({"--json"}, input).out); }

json needs_of(Files files) {
  files.emplace_back("--json");
  const test::Outcome outcome = tool(files);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return json::parse(outcome.out);
}

std::string refusal(const Files& files, const std::string& input = {}) {
  const test::Outcome outcome = tool(files, input);
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  return outcome.err;
}

std::string refusal_of_bytes(const std::string& bytes) {
  const test::TemporaryFolder folder;
  test::write_file(folder / "app", bytes);
  const std::string message = refusal({folder / "app"});
  CHECK_THAT(message, says(folder / "app"));
  return message;
}

// What programs/needy.c was built into.
std::string needy(const std::string& kind) {
  return (test::build_folder() / "needy" / kind).string();
}

void require_libelf() {
  if (!HAS_LIBELF) SKIP("This build has no libelf");
}

}  // namespace

TEST_CASE("The tool gives the oldest driver with and without adapters, and what sets each") {
  const json report = needs(
      "cuApp.o:\n                 U cuCtxCreate_v4\n                 U "
      "cuMemAllocAsync_ptsz@Base\r\n"
      "  w __imp_cuEventElapsedTime_v2\n U cudaMalloc\n U cublasCreate_v2\n U cuvidCreateDecoder\n"
      "cumemfreeasync, cuCtxCreate_v4,");
  CHECK(report["symbols"] == 5);
  CHECK(report["without_adapters"] ==
        json{{"version", 12080}, {"set_by", {"cuEventElapsedTime_v2"}}});
  CHECK(report["with_adapters"] ==
        json{{"version", 11020}, {"set_by", {"cuMemAllocAsync_ptsz", "cuMemFreeAsync"}}});
  CHECK(report["adapted"] == json{"cuCtxCreate_v4", "cuEventElapsedTime_v2"});
  CHECK_THAT(tool({}, "cuCtxCreate_v4").out, says("CUDA 12.5") && says("CUDA 3.2"));

  // A symbol table has exact names: this is the first variant.
  CHECK(needs("U cuCtxCreate")["without_adapters"]["version"] == 2000);
  CHECK(needs("U printf")["without_adapters"].is_null());
  const auto newer = tool({}, "U cuInit\nU cuFromTheFuture");
  CHECK(newer.status == 1);
  CHECK_THAT(newer.out, says("cuFromTheFuture"));
}

TEST_CASE("A function counts from the release that has it, where its typedef is earlier") {
  CHECK(needs("cuGreenCtxGetId")["with_adapters"]["version"] == 13000);
  CHECK(needs("cuStreamEndCaptureToCig_ptsz")["with_adapters"]["version"] == 13020);
  const json adapted = needs("cuLaunchHostFunc_v2");
  CHECK(adapted["without_adapters"]["version"] == 13020);
  CHECK(adapted["with_adapters"]["version"] == 10000);
}

TEST_CASE("Functions that no driver is known to lack, or that adapters serve, set no version") {
  const json adapted = needs("nvmlInit_v2 nvmlDeviceGetTemperatureV");
  CHECK(adapted["without_adapters"]["set_by"] == json{"nvmlDeviceGetTemperatureV"});
  CHECK(adapted["with_adapters"].is_null());
  CHECK(adapted["adapted"] == json{"nvmlDeviceGetTemperatureV"});
  for (const char* symbol : {"nvmlDeviceGetTemperatureV", "nvmlInit_v2", "cuvidCreateDecoder"})
    CHECK_THAT(tool({}, symbol).out,
               says("no driver is known to be too old") && !says("statically"));
}

TEST_CASE("No real driver is said to serve a function that it lacks") {
  const int version = GENERATE(12090, 13010);
  const std::string driver = test::real_driver_folder(version) + "/libcuda.so.1";
  const auto exports = test::lines(test::run_tool(test::symbol_lister, {"-Dj", driver}).out);
  int lacking = 0;
  for (const auto& entry : cudaload::catalog()) {
    const std::string symbol = entry.symbol;
    // No driver for a desktop or a server has the last of these.
    if (entry.library != cudaload::Library::cuda || entry.since > version ||
        std::count(exports.begin(), exports.end(), symbol) > 0 ||
        symbol == "cuEventCreateFromEGLSync")
      continue;
    CAPTURE(version, symbol);
    CHECK(needs(symbol)["without_adapters"]["version"] > version);
    ++lacking;
  }
  CHECK(lacking > 0);
}

TEST_CASE("Empty input to --needs is an error") {
  CHECK_THAT(refusal({}, ""), says("standard input is empty") && says("stripped"));
  CHECK_THAT(refusal({"-"}, " \r\n"), says("standard input is empty"));
  CHECK_THAT(refusal_of_bytes(""), says("is empty"));
}

TEST_CASE("A file of another format is named as such by --needs") {
  using namespace std::string_literals;
  CHECK_THAT(refusal_of_bytes("MZ\x90\0cuInit"s), says("Windows program") && says("dumpbin"));
  CHECK_THAT(refusal_of_bytes("\xcf\xfa\xed\xfe\0 cuInit"s), says("neither an ELF file"));
  CHECK_THAT(refusal_of_bytes("#!/bin/sh\nexec ./app\n"), says("is a script"));
  CHECK_THAT(refusal_of_bytes("!<thin>\ncuInit.o/\n"), says("ordinary archive"));
  CHECK_THAT(refusal({}, "\177ELF\2\1\1\0"s), says("only from a file"));
  if (!HAS_LIBELF) CHECK_THAT(refusal_of_bytes("\177ELF\2\1\1\0"s), says("without libelf"));
}

TEST_CASE("A file's name cannot steer the terminal from an error of --needs") {
  CHECK_THAT(refusal({"absent\x1b[2J"}), says("absent\\x1b[2J"));
}

TEST_CASE("A stripped program, a plugin and an archive each tell which driver they need") {
  require_libelf();
  const json expected = needs("cuInit cuMemAllocAsync cuCtxCreate_v4");
  REQUIRE(expected["symbols"] == 3);
  CHECK(needs_of({needy("stripped")}) == expected);
  CHECK(needs_of({needy("plugin.so")}) == expected);
  CHECK(needs_of({needy("objects.a")}) == expected);
}

TEST_CASE("Several files, compiled or not, need what any of them does") {
  require_libelf();
  const test::TemporaryFolder folder;
  test::write_file(folder / "list", "cuCtxGetId");
  const json report = needs_of({needy("stripped"), folder / "list", test::fake("small_driver")});
  CHECK(report["symbols"] == 4);
  CHECK(report["with_adapters"]["set_by"] == json{"cuCtxGetId"});
}

TEST_CASE("A function that another of the files defines is not taken for a newer driver's") {
  require_libelf();
  const test::TemporaryFolder folder;
  const auto object = [&](const std::string& name, const std::string& source) {
    REQUIRE(test::run_tool(test::cxx_compiler, {"-xc", "-c", "-", "-o", folder / name}, source)
                .status == 0);
    return folder / name;
  };
  const std::string user =
      object("user.o", "int cuInit(int), cuCheck(int); int f(void) { return cuCheck(cuInit(0)); }");
  const std::string helper = object("helper.o", "int cuCheck(int code) { return code; }");
  const std::string other =
      object("other.o", "static int cuCheck; int* g(void) { return &cuCheck; }");
  CHECK(needs_of({user, helper}) == needs("cuInit"));
  CHECK(tool({user, other}).status == 1);
  CHECK(tool({user, object("driver.o", "void cuInit(void) {} void cuCheck(void) {}")}).status == 1);
}

TEST_CASE("A program that links cudaload statically gets advice, and no version") {
  require_libelf();
  CHECK_THAT(refusal({needy("static")}), says("statically") && says("object files"));
}

TEST_CASE("What the RAII layer calls only on newer drivers is not needed") {
  require_libelf();
  const json report = needs_of({test::program("vector_add").string()});
  CHECK(report["symbols"] > 5);
  CHECK(report["with_adapters"]["version"] < 12000);
}

TEST_CASE("A program or an archive that is cut short gives no version") {
  require_libelf();
  const std::string whole = test::read_file(needy(GENERATE("stripped", "objects.a")));
  for (const std::size_t size :
       {std::size_t{12}, std::size_t{64}, whole.size() / 2, whole.size() - 8}) {
    CAPTURE(size);
    CHECK_THAT(refusal_of_bytes(whole.substr(0, size)), says("damaged"));
  }
}

TEST_CASE("Random damage to a program's headers and symbols never crashes --needs") {
  require_libelf();
  const std::string whole = test::read_file(needy("stripped"));
  const test::TemporaryFolder folder;
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 20; ++round) {
    // The symbols are near the start, and the section headers at the end.
    std::string bytes = whole;
    for (int change = 0; change < 60; ++change) {
      const std::size_t at = 16 + random() % 2000;
      bytes.at(round % 2 == 0 ? at : bytes.size() - at) = static_cast<char>(random());
    }
    test::write_file(folder / "app", bytes);
    const test::Outcome outcome = tool({folder / "app"});
    CHECK(outcome.status <= 2);
    CHECK(outcome.err.empty() == (outcome.status != 2));
    refused += outcome.status == 2 ? 1 : 0;
  }
  CHECK(refused > 0);
}
