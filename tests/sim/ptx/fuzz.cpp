// Gives libFuzzer's inputs to the parsers of fatbins and of PTX, and runs the first kernel.
#include "sim/ptx/host.hpp"
#include "sim/ptx/parse/fatbin.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  namespace parse = test::engine::parse;
  const std::string_view input(data, size);
  try {
    for (const std::string& text :
         parse::is_fatbin(input) ? parse::ptx_in(input, 90) : std::vector{std::string(input)}) {
      test::Host host({4096});
      host.max_steps = 500;
      host.run(text, 2);
    }
  } catch (const parse::Error&) {
    // Most inputs end so.
  }
  return 0;
}
