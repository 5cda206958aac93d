// Catching the errors that the C++ layers report.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cudaload/error.hpp>
#include <string>

#include "support/output.hpp"

/// The cudaload::Error that the statement throws. The test fails if there is none.
#define ERROR_OF(...) ::test::error_of([&] { static_cast<void>(__VA_ARGS__); })

/// Checks that the statement throws an error whose message has `words`.
#define CHECK_SAYS(words, ...) CHECK_THAT(ERROR_OF(__VA_ARGS__), ::test::says(words))

namespace test {

/// An error that string matchers take as its message.
struct Caught : cudaload::Error {
  Caught() = default;
  explicit Caught(const Error& error) : Error(error) {}
  operator std::string() const { return what(); }
};

/// The error that `action` throws, which is false if there is none.
template <typename Action>
Caught error_if_any(const Action& action) {
  try {
    action();
  } catch (const cudaload::Error& error) {
    return Caught(error);
  }
  return {};
}

/// The error that `action` throws. The test fails if there is none.
template <typename Action>
Caught error_of(Action action) {
  Caught error = error_if_any(action);
  if (!error) FAIL_CHECK("No error was reported.");
  return error;
}

}  // namespace test
