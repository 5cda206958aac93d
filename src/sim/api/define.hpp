// Defines a driver function in terms of the model.
#pragma once

#include <cstring>
#include <utility>

#include "sim/model/call.hpp"

namespace cudaload::sim::api {

using namespace model;

template <typename T>
T from_word(std::uint64_t word) {
  T value{};
  std::memcpy(&value, &word, size_of<T>);
  return value;
}

template <auto function, typename Signature = decltype(function)>
struct Model;

template <auto function, typename... Parameters>
struct Model<function, void (*)(Call&, Parameters...)> {
  using Arguments = WordsOf<Parameters...>;

  template <std::size_t... i>
  static void unpack(Call& call, [[maybe_unused]] const std::uint64_t* words,
                     std::index_sequence<i...> /*indices*/) {
    function(call, from_word<Parameters>(words[i])...);
  }
  static void body(Call& call, const std::uint64_t* words) {
    unpack(call, words, std::index_sequence_for<Parameters...>{});
  }
};

/// Defines the model of a symbol and of its per-thread twin; the build exports both. Put it at the
/// start of a line. Enumerations are taken as `int`, because callers may pass any value.
#define CUDALOAD_MODEL(symbol, ...) \
  CUDALOAD_DEFINE(model_##symbol, enter_##symbol, nothing, __VA_ARGS__)

/// The same for a call that gives something up. `what` is one of Releases.
#define CUDALOAD_RELEASE(symbol, what, ...) \
  CUDALOAD_DEFINE(model_##symbol, enter_##symbol, what, __VA_ARGS__)

// The names are pasted before they come here, or cuda.h would rename the symbol.
#define CUDALOAD_DEFINE(function, entry, what, ...)                                       \
  static void function(__VA_ARGS__);                                                      \
  CUDALOAD_SIM_API int entry(const Site& site, const Model<function>::Arguments& words) { \
    return enter(site, Releases::what, Model<function>::body, words.values.data());       \
  }                                                                                       \
  static void function(__VA_ARGS__)

}  // namespace cudaload::sim::api
