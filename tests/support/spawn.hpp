// The part of running a program that each operating system does its own way.
#pragma once

#include "support/files.hpp"
#include "support/process.hpp"

namespace test {

/// Runs `words` with the files "in", "out" and "err" of a folder as its standard streams, and
/// returns its status. It inherits the environment, less the variables that start with CUDALOAD_.
int spawn(const std::vector<std::string>& words, const Environment& added,
          const TemporaryFolder& streams);

}  // namespace test
