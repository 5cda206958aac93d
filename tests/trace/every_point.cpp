// This file has no cuda.h, which declares only some of the entry points.
#include "trace/every_point.hpp"

#include <cudaload/cudaload.h>

#include <catch2/catch_test_macros.hpp>
#include <cstring>

#include "catalogs/abi.hpp"
#include "fakes/recording.hpp"
#include "platform/target.hpp"
#include "stand_ins/support.hpp"
#include "support/libraries.hpp"

namespace test {
namespace {

using namespace cudaload::catalogs;

enum class Pointers { good, null, wild };
constexpr std::array<Pointers, 3> rounds = {Pointers::good, Pointers::null, Pointers::wild};

// Nothing but a sanitizer notices a read past its end.
std::vector<std::uint64_t> zeros(64);

using Bytes = std::vector<std::string>;

template <typename Value>
Value argument(Pointers pointers, int position) {
  if constexpr (std::is_same_v<Value, Ptr>) {
    if (pointers == Pointers::good) return zeros.data();
    return pointers == Pointers::null
               ? nullptr
               : reinterpret_cast<Ptr>(position * 8L);  // NOLINT(performance-no-int-to-ptr)
  } else if constexpr (std::is_arithmetic_v<Value>) {
    return static_cast<Value>(position);
  } else {
    return Value{1, 2};
  }
}

template <typename Result, typename... Parameters, int... positions>
int call_with(void* function, [[maybe_unused]] Pointers pointers, Bytes& sent,
              std::integer_sequence<int, positions...> /*sequence*/) {
  sent = {fake::bytes_of(argument<Parameters>(pointers, positions + 1))...};
  const Result result = reinterpret_cast<Result (*)(Parameters...)>(function)(
      argument<Parameters>(pointers, positions + 1)...);
  if constexpr (std::is_integral_v<Result>) {
    return static_cast<int>(result);
  } else {
    return result == nullptr ? 0 : -1;
  }
}

template <typename Signature>
struct Caller;
template <typename Result, typename... Parameters>
struct Caller<Result(Parameters...)> {
  static int call(void* function, Pointers pointers, Bytes& sent) {
    return call_with<Result, Parameters...>(
        function, pointers, sent, std::make_integer_sequence<int, sizeof...(Parameters)>());
  }
};

struct Row {
  const char* symbol;
  bool returns_text;
  int (*call)(void*, Pointers, Bytes&);
};

// NOLINTNEXTLINE(modernize-avoid-c-arrays): its length depends on the platform.
constexpr Row rows[] = {
#define CUDALOAD_ENTRY(symbol, base, since, stream, where, result, parameters, ...) \
  CUDALOAD_ON_##where({#symbol, std::is_pointer_v<result>, Caller<result parameters>::call}, )
#include "support/every_row.inc"
#include "support/stand_in_rows.inc"
#undef CUDALOAD_ENTRY
};

// cudaload does part of their work, so it follows their pointers with or without a trace.
bool is_layered(const Row& row) {
  return std::strstr(row.symbol, "cuGetProcAddress") != nullptr ||
         std::strcmp(row.symbol, "NvEncodeAPICreateInstance") == 0;
}

std::vector<fake::Call> arrived;
int answer = 0;

}  // namespace

Environment every_library_faked(const TemporaryFolder& folder) {
  for (const char* name :
       {file_name("libcuda.so.1", "nvcuda.dll"), file_name("libnvcuvid.so.1", "nvcuvid.dll"),
        file_name("libnvidia-encode.so.1", "nvEncodeAPI64.dll")}) {
    copy_fake("recording_driver", folder / name);
  }
  Environment environment = install_recorders(folder);
  environment["CUDALOAD_DRIVER"] = folder.path();
  return environment;
}

void call_every_point() {
  for (int library = 0; library <= CUDALOAD_LIBRARY_NVJITLINK; ++library) {
    cudaload_options options{};
    options.library = static_cast<cudaload_library>(library);
    const cudaload_status* status = cudaload_load(0, &options);
    INFO(status->message);
    REQUIRE(status->usable != 0);
    find_function<void(fake::Hook)>(open_library(status->driver_path),
                                    "fake_set_hook")([](const fake::Call& call) {
      arrived.push_back(call);
      return answer;
    });
  }
  for (const Pointers pointers : rounds) {
    for (const Row& row : rows) {
      answer = pointers == Pointers::wild && !row.returns_text ? 3 : 0;
      CAPTURE(row.symbol, pointers);
      arrived.clear();
      Bytes sent;
      void* function = cudaload_symbol(row.symbol);
      REQUIRE(function != nullptr);
      const int result =
          row.call(function,
                   is_layered(row) && pointers == Pointers::wild ? Pointers::null : pointers, sent);
      if (pointers != Pointers::good && is_layered(row)) continue;
      CHECK(result == answer);
      REQUIRE(!arrived.empty());
      CHECK((arrived[0].symbol == row.symbol && arrived[0].arguments == sent));
    }
  }
}

std::vector<std::string> every_call() {
  std::vector<std::string> symbols;
  for (std::size_t round = 0; round < rounds.size(); ++round) {
    for (const Row& row : rows) symbols.emplace_back(row.symbol);
  }
  return symbols;
}

}  // namespace test
