// Calls every entry point of every library on the recording fake.
#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/process.hpp"

namespace test {

/// Puts the fake in a folder under each library's name, and returns the variables that choose it.
Environment every_library_faked(const TemporaryFolder& folder);

/// Calls each with good pointers, with null ones, and with wild ones that the library refuses.
void call_every_point();

/// The symbols of those calls, in order.
std::vector<std::string> every_call();

}  // namespace test
