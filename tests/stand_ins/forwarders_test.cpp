// Calls every export of the three stand-ins, and every member of their tables.
#include <atomic>
#include <thread>

#include "stand_ins/declarations.hpp"
#include "stand_ins/support.hpp"
#include "support/libraries.hpp"
#include "support/random_calls.hpp"

using test::Function;
using test::says;

extern "C" {
const Function* cudaload_nvml_table_of_size(std::size_t size);
const Function* cudaload_nvrtc_table_of_size(std::size_t size);
const Function* cudaload_nvjitlink_table_of_size(std::size_t size);
const Function* cudaload_nvrtc_cells(std::size_t count);
}

namespace {

// NOLINTNEXTLINE(modernize-avoid-c-arrays): the catalogs decide its length.
const test::Export exports[] = {
#define CUDALOAD_ENTRY(symbol, ...) \
  {#symbol, CUDALOAD_LIBRARY, reinterpret_cast<Function>(&symbol), test::caller_for(&symbol)},
#include "support/stand_in_rows.inc"
#undef CUDALOAD_ENTRY
};

struct StandIn {
  std::string name;
  cudaload_library library;
  const Function* (*table)(std::size_t);
  int absent_code;
};

const std::array<StandIn, 3> stand_ins = {{
    {"nvml", CUDALOAD_LIBRARY_NVML, cudaload_nvml_table_of_size, NVML_ERROR_LIBRARY_NOT_FOUND},
    {"nvrtc", CUDALOAD_LIBRARY_NVRTC, cudaload_nvrtc_table_of_size, NVRTC_ERROR_INTERNAL_ERROR},
    {"nvjitlink", CUDALOAD_LIBRARY_NVJITLINK, cudaload_nvjitlink_table_of_size,
     NVJITLINK_ERROR_INTERNAL},
}};

// Each export with its forwarder, and then with the member that the released list gives it.
template <typename Visit>
void for_each_route(const StandIn& stand_in, Visit visit) {
  const auto members = test::lines(test::read_file(std::string(test::source_folder) +
                                                   "/tests/abi/" + stand_in.name + "_table.txt"));
  const Function* table = stand_in.table(members.size() * sizeof(Function));
  std::size_t count = 0;
  for (const test::Export& entry : exports) {
    if (entry.library != stand_in.name) continue;
    CAPTURE(entry.symbol);
    const auto member = std::find(members.begin(), members.end(), entry.symbol);
    REQUIRE(member != members.end());
    visit(entry, entry.function);
    visit(entry, table[member - members.begin()]);
    ++count;
  }
  CHECK(count == members.size());
}

}  // namespace

TEST_CASE("Every forwarder and table member of the stand-ins reaches its own symbol") {
  const test::TemporaryFolder folder;
  if (!test::isolated(test::install_recorders(folder))) return;
  std::mt19937 random(1);
  static std::vector<fake::Call> calls;
  static int answer = 100;
  for (const StandIn& stand_in : stand_ins) {
    const cudaload_status& status = test::load(stand_in.library);
    REQUIRE(status.usable != 0);
    test::find_function<void(fake::Hook)>(test::open_library(status.driver_path),
                                          "fake_set_hook")([](const fake::Call& call) {
      calls.push_back(call);
      return ++answer;
    });
    for_each_route(stand_in, [&](const test::Export& entry, Function function) {
      test::Bytes sent;
      calls.clear();
      const std::intptr_t result = entry.call(function, random, sent);
      CHECK(result == answer);
      REQUIRE(calls.size() == 1);
      CHECK(calls[0].symbol == entry.symbol);
      CHECK(calls[0].arguments == sent);
      CHECK(cudaload_has(&status, entry.symbol) != 0);
    });
  }
}

TEST_CASE("With no library, every forwarder of the stand-ins gives its library's own error") {
  const test::TemporaryFolder empty;
  const test::Environment nowhere = {{"CUDALOAD_NVML", empty.path()},
                                     {"CUDALOAD_NVRTC", empty.path()},
                                     {"CUDALOAD_NVJITLINK", empty / "absent"}};
  for (const test::Environment& environment : {test::without_any, nowhere}) {
    if (!test::isolated(environment)) continue;
    std::mt19937 random(2);
    for (const StandIn& stand_in : stand_ins) {
      for_each_route(stand_in, [&](const test::Export& entry, Function function) {
        test::Bytes sent;
        const std::intptr_t result = entry.call(function, random, sent);
        if (std::string_view(entry.symbol).find("ErrorString") != std::string_view::npos) {
          CHECK(result != 0);
        } else {
          CHECK(result == stand_in.absent_code);
          const char* why = cudaload_explain_in(stand_in.library, stand_in.absent_code);
          CHECK(why == test::load(stand_in.library).message);
        }
      });
      CHECK(test::load(stand_in.library).usable == 0);
    }
  }
}

TEST_CASE("With no library, the error texts name the code, and say why the library is absent") {
  if (!test::isolated(test::without_any)) return;
  const auto text = [](Ptr pointer) { return std::string(static_cast<const char*>(pointer)); };
  CHECK(text(nvmlErrorString(NVML_ERROR_TIMEOUT)) == "NVML_ERROR_TIMEOUT");
  CHECK(text(nvrtcGetErrorString(NVRTC_SUCCESS)) == "NVRTC_SUCCESS");
  CHECK(text(nvmlErrorString(static_cast<U32>(nvmlInit_v2()))) ==
        "NVML_ERROR_LIBRARY_NOT_FOUND: No NVML is loaded, because CUDALOAD_NVML is \"none\".");
  CHECK_THAT(text(nvrtcGetErrorString(static_cast<U32>(nvrtcVersion(nullptr, nullptr)))),
             says("NVRTC_ERROR_INTERNAL_ERROR") && says("CUDALOAD_NVRTC"));
  CHECK(text(nvrtcGetErrorString(4000)) == "an unknown error");
  // The driver's diagnosis of its own code 3 is not NVML's.
  CHECK(cudaload_load(0, nullptr)->usable == 0);
  CHECK(cudaload_explain(3) != nullptr);
  CHECK(cudaload_explain_in(CUDALOAD_LIBRARY_NVML, 3) == nullptr);
  CHECK(cudaload_result_name(CUDALOAD_LIBRARY_NVJITLINK, 2) ==
        std::string("NVJITLINK_ERROR_MISSING_ARCH"));
  CHECK(cudaload_result_name(CUDALOAD_LIBRARY_NVML, -5) == nullptr);
}

TEST_CASE("Threads that make a stand-in's first call at once all reach one library") {
  const test::TemporaryFolder folder;
  if (!test::isolated({{"CUDALOAD_NVRTC", test::install_nvrtc(folder.path(), 12020)}})) return;
  std::atomic<int> right{0};
  std::vector<std::thread> threads(8);
  for (std::thread& thread : threads) {
    thread = std::thread([&right] {
      int major = 0;
      int minor = 0;
      if (nvrtcVersion(&major, &minor) == NVRTC_SUCCESS && major == 12 && minor == 2) ++right;
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(right == 8);
}

TEST_CASE("A stand-in or a table of a later release gets an error for what the core lacks") {
  if (!test::isolated(test::without_any)) return;
  for (const Function* members : {cudaload_nvrtc_cells(100), cudaload_nvrtc_table_of_size(800)}) {
    CHECK(reinterpret_cast<int (*)()>(members[99])() == NVRTC_ERROR_INTERNAL_ERROR);
    CHECK_THAT(cudaload_explain(NVRTC_ERROR_INTERNAL_ERROR), says("Update libcudaload"));
  }
  CHECK(cudaload_nvml_table_of_size(SIZE_MAX) == nullptr);
}

TEST_CASE("A static program that calls only the driver holds no other catalog, and says so") {
  if (cudaload::platform::is_windows) {
    CHECK(test::run(test::program("driver_only"), {}, test::without_any).out.find("No NVML") !=
          std::string::npos);
    return;
  }
  const std::string bytes = test::read_file(test::program("driver_only"));
  CHECK(bytes.find("cuMemAlloc_v2") != std::string::npos);
  // A build for a sanitizer is not optimized, and keeps names for its reports.
  if (!test::sanitized) {
    for (const char* name : {"nvmlDeviceGetName", "nvrtcCreateProgram", "nvJitLinkAddData"})
      CHECK(bytes.find(name) == std::string::npos);
  }
  const test::Outcome outcome = test::run(test::program("driver_only"), {},
                                          {{"CUDALOAD_DRIVER", test::fake("small_driver")},
                                           {"CUDALOAD_HIDE", "nvmlInit, __nvJitLinkCreate_12_8"}});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, says("cudaload::nvml_static"));
}
