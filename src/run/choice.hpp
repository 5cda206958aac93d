// Chooses the real libraries, once, for the program and all its children.
#pragma once

namespace cudaload::run {

/// Searches as a program that links cudaload would, and names each file that it finds in the
/// environment. Throws `std::exception` if a setting is senseless, or names what cannot be used.
void choose_libraries();

}  // namespace cudaload::run
