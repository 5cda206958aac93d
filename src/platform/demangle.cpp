#include <cstdlib>
#include <memory>

#include "platform/stack.hpp"
#include "support/strings.hpp"

#ifndef _MSC_VER
#include <cxxabi.h>
#endif

namespace cudaload::platform {

// Kernels are mangled the Itanium way everywhere, which Microsoft's library cannot undo.
std::string demangled(const std::string& symbol) {
#ifndef _MSC_VER
  // Without this, a kernel called "f" would come out as "float".
  if (!support::starts_with(symbol, "_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> plain(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  if (plain) return plain.get();
#endif
  return symbol;
}

}  // namespace cudaload::platform
