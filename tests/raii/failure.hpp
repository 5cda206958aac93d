#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cudaload/error.hpp>

#include "support/output.hpp"

/// The cudaload::Error that the statement throws. The test fails if there is none.
#define ERROR_OF(...) ::test::error_of([&] { static_cast<void>(__VA_ARGS__); })

/// Checks that the statement throws an error whose message has `words`.
#define CHECK_SAYS(words, ...) CHECK_THAT(ERROR_OF(__VA_ARGS__).what(), ::test::says(words))

namespace test {

template <typename Statement>
cudaload::Error error_of(Statement statement) {
  try {
    statement();
  } catch (const cudaload::Error& error) {
    return error;
  }
  FAIL_CHECK("No error was reported.");
  return {};
}

}  // namespace test
