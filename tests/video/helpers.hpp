#pragma once

#include <catch2/catch_test_macros.hpp>

#include "support/errors.hpp"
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

}  // namespace test
