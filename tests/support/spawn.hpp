// The part of running a program that each operating system does its own way.
#pragma once

#include <string_view>

#include "support/files.hpp"
#include "support/process.hpp"

namespace test {

/// Whether "NAME=value" is passed on. cudaload's own variables are not, but the tests' switches
/// are.
bool is_inherited(std::string_view variable, const Environment& added);

/// Runs `words` with the files "in", "out" and "err" of a folder as its standard streams, and
/// returns its status. Its environment is `added`, and what is_inherited() of this process's.
int spawn(const std::vector<std::string>& words, const Environment& added,
          const TemporaryFolder& streams);

}  // namespace test
