// Makes this process's environment the one that the program is to run in. Each function throws
// `std::exception` with a sentence for the user.
#pragma once

#include <string>

namespace cudaload::run {

void set_variable(const char* name, const std::string& value);

/// Refuses a senseless setting, and makes paths absolute, since the program may change its folder.
void check_settings();

/// Has the dynamic linker give programs cudaload in the place of NVIDIA's libraries.
void put_cudaload_first();

/// Whether a variable such as CUDALOAD_DRIVER asks for a particular library.
bool names_library(const char* name);

}  // namespace cudaload::run
