// How a call passes from the library of entry points to the model. The first knows only the
// catalog's types and the second only those of cuda.h, so arguments travel as words.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "support/fault_rules.hpp"

namespace cudaload::sim::model {

/// What is known of an entry point before it runs.
struct Site {
  const char* name;  ///< The base name.
  std::size_t base;  ///< The slot of the base name.
  bool per_thread;   ///< Whether the null stream is the thread's own.
  bool needs_init;
};

constexpr Site make_site(const char* name, std::size_t base, bool per_thread) {
  return {name, base, per_thread, support::needs_init(name)};
}

/// The sizes are part of the type, so a model that disagrees with the catalog does not link.
template <std::size_t... sizes>
struct Words {
  std::array<std::uint64_t, sizeof...(sizes) + 1>
      values;  // The spare one keeps it from being empty.
};

template <typename T>
constexpr std::size_t size_of = sizeof(T);  // NOLINT(bugprone-sizeof-expression)

template <typename... Parameters>
using WordsOf = Words<size_of<Parameters>...>;

}  // namespace cudaload::sim::model
