// Exports every symbol of the catalogs, and hands each call to a hook. With no hook it is a driver
// of the catalog's version on which everything succeeds.
#include <cudaload/cudaload.h>

#include <initializer_list>

#include "catalogs/abi.hpp"
#include "fakes/recording.hpp"

using namespace cudaload::catalogs;

namespace {

fake::Hook hook = nullptr;

struct Argument {
  const void* bytes;
  std::size_t size;
};

[[gnu::noinline]] int report(const char* symbol, std::initializer_list<Argument> arguments) {
  fake::Call call{symbol, {}};
  for (const auto& [bytes, size] : arguments) {
    call.arguments.emplace_back(static_cast<const char*>(bytes), size);
  }
  if (hook != nullptr) return hook(call);
  if (call.symbol == "cuDeviceGetCount") *call.get<int*>(0) = 1;
  if (call.symbol == "cuDriverGetVersion") *call.get<int*>(0) = CUDALOAD_CATALOG_VERSION;
  if (call.symbol == "NvEncodeAPIGetMaxSupportedVersion") *call.get<int*>(0) = 13 << 4;
  if (call.symbol == "cuvidCreateVideoParser") *call.get<void**>(0) = &hook;
  if (call.symbol == "nvrtcVersion" || call.symbol == "nvJitLinkVersion") {
    *call.get<int*>(0) = CUDALOAD_CATALOG_VERSION / 1000;
    *call.get<int*>(1) = CUDALOAD_CATALOG_VERSION % 1000 / 10;
  }
  return 0;
}

// A function that returns text returns the hook's number as an address.
template <typename Result>
Result as_result(int answer) {
  if constexpr (std::is_pointer_v<Result>) {
    return reinterpret_cast<Result>(std::intptr_t{answer});  // NOLINT(performance-no-int-to-ptr)
  } else {
    return answer;
  }
}

struct Record {
  const char* symbol;

  template <typename... Values>
  int operator()(const Values&... values) const {
    return report(symbol, {{&values, sizeof values}...});  // NOLINT(*-sizeof-*)
  }
};

}  // namespace

extern "C" {

void fake_set_hook(fake::Hook replacement) { hook = replacement; }

#define CUDALOAD_ENTRY(symbol, base, since, stream, where, result, parameters, arguments, ...) \
  result symbol parameters { return as_result<result>(Record{#symbol} arguments); }
#include "support/every_row.inc"
#include "support/stand_in_rows.inc"
}
