#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cudaload/error.hpp>

#include "support/files.hpp"
#include "support/output.hpp"
#include "support/process.hpp"

namespace test {

/// The path of a clip that the build made. Skips the test if it could not.
inline std::string clip_path(const std::string& name) {
  const auto path = build_folder() / "clips" / name;
  if (!std::filesystem::exists(path)) SKIP(name << " needs FFmpeg with its encoder");
  return path.string();
}

inline std::string clip(const std::string& name) { return read_file(clip_path(name)); }

/// The message of the error that `action` reports, or "".
template <typename Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const cudaload::Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace test
