// What the names of a module stand for, once its variables have their places.
#pragma once

#include <unordered_map>

#include "sim/ptx/execute/program.hpp"

namespace cudaload::sim::ptx::compile {

struct Symbol {
  enum class Kind : std::uint8_t { undefined, global, shared, function };
  Kind kind = Kind::undefined;
  std::uint64_t address = 0;  ///< In its own space.
  const parse::Variable* variable = nullptr;
  std::uint32_t function = 0;
};

/// One module, while it is linked.
struct Unit {
  const parse::Module* module;
  std::map<std::string_view, Symbol> symbols{};
  std::map<const parse::Variable*, Symbol> inner_symbols{};  ///< Those declared in functions.
  std::map<std::uint32_t, std::uint32_t> files{};            ///< To the program's own numbers.
};

/// What a function's code refers to.
struct Uses {
  std::map<std::uint64_t, const parse::Variable*> shared;  ///< By address.
  std::vector<std::uint32_t> callees;
  std::vector<std::uint32_t> addressed;  ///< The functions whose addresses it takes.
  bool calls_by_address = false;
};

/// The program, while it grows.
struct Output {
  execute::Program program;
  std::unordered_map<std::uint64_t, std::uint32_t> constants;  ///< Their indices, by value.
};

}  // namespace cudaload::sim::ptx::compile
