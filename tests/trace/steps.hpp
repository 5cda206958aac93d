#pragma once

#include <map>
#include <string>

namespace test {

/// What traced.cpp can be asked to do, by name.
using Steps = std::map<std::string, void (*)(const std::string& value)>;

/// Those that depend on the operating system.
Steps system_steps();

}  // namespace test
