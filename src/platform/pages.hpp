// Addresses that are set aside first, and get their memory later. All ranges are of whole pages.
#pragma once

#include <cstddef>

namespace cudaload::platform {

/// Null if there is no room.
void* reserve_pages(std::size_t bytes);
void release_pages(void* first, std::size_t bytes);

/// Lets a part of a reservation be used. New pages are zero. False if the system refuses.
bool commit_pages(void* first, std::size_t bytes);

/// Gives the system back the memory of committed pages. They can still be used, and are zero.
void clear_pages(void* first, std::size_t bytes);

}  // namespace cudaload::platform
