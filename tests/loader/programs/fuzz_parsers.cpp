// A libFuzzer target for the code that reads files and environment values.
#include <cstdint>
#include <cstdlib>

#include "loader/parsers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (test::unsound_parser({reinterpret_cast<const char*>(data), size}) != nullptr) std::abort();
  return 0;
}
