// Calls every export. This file has no cuda.h, which declares only some of them.
#include "catalogs/abi.hpp"
#include "catalogs/results.hpp"
#include "loader/fake_driver.hpp"
#include "loader/table_members.hpp"
#include "platform/target.hpp"
#include "support/random_calls.hpp"

using namespace cudaload::catalogs;

#define CUDALOAD_ENTRY(symbol, base, since, stream, where, result, parameters, arguments, ...) \
  extern "C" result symbol parameters;
#include "support/every_row.inc"
#undef CUDALOAD_ENTRY

namespace {

using test::Bytes;
using test::caller_for;
using test::Export;
using test::Function;

// NOLINTNEXTLINE(modernize-avoid-c-arrays): its length depends on the platform.
const Export exports[] = {
#define CUDALOAD_ENTRY(symbol, base, since, stream, where, ...) \
  CUDALOAD_ON_##where(                                          \
      {#symbol, CUDALOAD_LIBRARY, reinterpret_cast<Function>(&symbol), caller_for(&symbol)}, )
#include "support/every_row.inc"
#undef CUDALOAD_ENTRY
};

Function from_table(const std::string& symbol) {
  return reinterpret_cast<Function>(test::from_table(symbol));
}

int result_without_driver(const Export& entry) {
  const std::map<std::string, int> special = {{"cuInit", CUDA_ERROR_NO_DEVICE},
                                              {"cuDriverGetVersion", CUDA_SUCCESS},
                                              {"cuGetErrorName", CUDA_ERROR_INVALID_VALUE},
                                              {"cuGetErrorString", CUDA_ERROR_INVALID_VALUE},
                                              {"cuvidGetVideoSourceState", -1}};
  if (const auto found = special.find(entry.symbol); found != special.end()) return found->second;
  return entry.library == std::string("nvenc") ? 1 : CUDA_ERROR_NOT_INITIALIZED;
}

}  // namespace

TEST_CASE("Every forwarder and table member reaches its own symbol with its arguments intact") {
  if (!test::on_fake("recording_driver")) return;
  test::Recorder driver;
  std::mt19937 random(1);
  int count = 0;
  for (const Export& entry : exports) {
    if (entry.library != std::string("cuda")) continue;
    for (const Function function : {entry.function, from_table(entry.symbol)}) {
      CAPTURE(entry.symbol);
      const int answer = ++count;
      driver.answer = [answer](const fake::Call&) { return answer; };
      Bytes sent;
      CHECK(entry.call(function, random, sent) == answer);
      const auto calls = driver.take();
      REQUIRE(calls.size() == 1);
      CHECK(calls[0].symbol == entry.symbol);
      CHECK(calls[0].arguments == sent);
    }
  }
  CHECK(count > 2 * 700);
}

TEST_CASE("Every video forwarder loads its library and reaches its own symbol") {
  using namespace cudaload::platform;
  const test::TemporaryFolder folder;
  for (const char* name :
       {file_name("libcuda.so.1", "nvcuda.dll"), file_name("libnvcuvid.so.1", "nvcuvid.dll"),
        file_name("libnvidia-encode.so.1", "nvEncodeAPI64.dll")}) {
    std::filesystem::copy_file(test::fake("recording_driver"), folder / name);
  }
  if (!test::isolated({{"CUDALOAD_DRIVER", folder.path()}})) return;
  std::mt19937 random(2);
  for (const Export& entry : exports) {
    if (entry.library == std::string("cuda")) continue;
    CAPTURE(entry.symbol);
    cudaload_options options{};
    options.library = entry.library == std::string("nvcuvid") ? CUDALOAD_LIBRARY_VIDEO_DECODE
                                                              : CUDALOAD_LIBRARY_VIDEO_ENCODE;
    const cudaload_status* status = cudaload_load(0, &options);
    REQUIRE(status->usable != 0);
    static fake::Call last;
    test::find_function<void(fake::Hook)>(test::open_library(status->driver_path),
                                          "fake_set_hook")([](const fake::Call& call) {
      last = call;
      return 7;
    });
    for (const Function function : {entry.function, from_table(entry.symbol)}) {
      Bytes sent;
      CHECK(entry.call(function, random, sent) == 7);
      CHECK(last.symbol == entry.symbol);
      CHECK(last.arguments == sent);
    }
  }
}

TEST_CASE("With no driver, every forwarder and table member returns an error and prints nothing") {
  const test::TemporaryFolder empty;
  for (const std::string& driver : {std::string("none"), empty / "absent"}) {
    if (!test::isolated({{"CUDALOAD_DRIVER", driver}})) continue;
    std::mt19937 random(3);
    for (const Export& entry : exports) {
      CAPTURE(entry.symbol);
      Bytes sent;
      CHECK(entry.call(entry.function, random, sent) == result_without_driver(entry));
      CHECK(entry.call(from_table(entry.symbol), random, sent) == result_without_driver(entry));
    }
  }
}

TEST_CASE("With no driver, every error code has a name and a text, and the version is zero") {
  if (!test::isolated({{"CUDALOAD_DRIVER", "none"}})) return;
  const std::map<U32, std::string> codes = {
#define CUDALOAD_RESULT(name, code) {code, #name},
#include "catalogs/generated/results.inc"
#undef CUDALOAD_RESULT
  };
  for (U32 code = 0; code < 1100; ++code) {
    const bool known = codes.count(code) == 1;
    const char* name = "unset";
    const char* text = "unset";
    CHECK(cuGetErrorName(code, &name) == (known ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE));
    CHECK(cuGetErrorString(code, &text) == (known ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE));
    CHECK((known ? name == codes.at(code) : name == nullptr));
    CHECK((known ? std::strlen(text) > 5 : text == nullptr));
  }
  int version = -1;
  CHECK(cuDriverGetVersion(&version) == CUDA_SUCCESS);
  CHECK(version == 0);
  CHECK(cuDriverGetVersion(nullptr) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuGetErrorName(0, nullptr) == CUDA_ERROR_INVALID_VALUE);
}
