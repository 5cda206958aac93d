// Samples that each need a fresh process, on Linux. `path` is its LD_LIBRARY_PATH.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/pairs.hpp"

namespace bench {

/// A path in the build tree, which may have been moved.
std::string built(const std::string& path);

struct Run {
  double seconds;
  std::string output;
};

/// Nothing if the program fails.
std::optional<Run> spawn(std::vector<std::string> words, const std::string& library_path);

Side whole_process(const std::string& name, const std::vector<std::string>& words,
                   const std::string& path);

/// What a program says that it measured. A fresh process for each sample also averages out where
/// the code happens to lie in memory.
Side reported(const std::string& name, const std::string& program, const char* what,
              const std::string& path);

}  // namespace bench
