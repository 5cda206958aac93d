// cuGetProcAddress, answered from the catalog so that it agrees with calls and queries.
#pragma once

#include <cstdint>

namespace cudaload::dispatch {

int get_proc_address(const char* name, void** function, int version, std::uint64_t flags);
int get_proc_address_v2(const char* name, void** function, int version, std::uint64_t flags,
                        int* status);

}  // namespace cudaload::dispatch
