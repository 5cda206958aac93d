// Calls an entry point with random arguments, and keeps their bytes.
#pragma once

#include <array>
#include <cstdint>
#include <random>

#include "fakes/recording.hpp"

namespace test {

using Function = void (*)();
using Bytes = std::vector<std::string>;

// Floats are never NaN, which need not keep its bits, and pointers lead to readable zeros.
template <typename Value>
Value random_value(std::mt19937& random) {
  static std::array<std::uint64_t, 4096> zeros;
  if constexpr (std::is_same_v<Value, float>) {
    return std::uniform_real_distribution<float>(-1e6F, 1e6F)(random);
  } else if constexpr (std::is_same_v<Value, const void*>) {
    return &(zeros[random() % zeros.size()] = 0);
  } else {
    std::array<unsigned char, sizeof(Value)> bytes{};
    for (unsigned char& byte : bytes) byte = static_cast<unsigned char>(random());
    Value value;
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }
}

/// A result that is a pointer comes back as its address.
template <typename Result, typename... Parameters>
std::intptr_t call_at_random(Function function, [[maybe_unused]] std::mt19937& random,
                             Bytes& sent) {
  return [&](Parameters... values) {
    sent = {fake::bytes_of(values)...};
    const Result result = reinterpret_cast<Result (*)(Parameters...)>(function)(values...);
    if constexpr (std::is_pointer_v<Result>) {
      return reinterpret_cast<std::intptr_t>(result);
    } else {
      return static_cast<std::intptr_t>(result);
    }
  }(random_value<Parameters>(random)...);
}

struct Export {
  const char* symbol;
  const char* library;
  Function function;
  std::intptr_t (*call)(Function, std::mt19937&, Bytes&);
};

template <typename Result, typename... Parameters>
constexpr auto caller_for(Result (*)(Parameters...)) {
  return &call_at_random<Result, Parameters...>;
}

}  // namespace test
