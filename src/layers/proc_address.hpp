// cuGetProcAddress, answered from the catalog so that it agrees with calls and queries. It is the
// highest layer, because it hands out the functions of all the others.
#pragma once

#include <cstdint>

#include "layers/layer.hpp"

namespace cudaload::layers {

Table proc_address(const Table& below, const Loaded& driver);

/// These need no function of the driver's, so they are adapters too.
int get_proc_address(const char* name, void** function, int version, std::uint64_t flags);
int get_proc_address_v2(const char* name, void** function, int version, std::uint64_t flags,
                        int* status);

}  // namespace cudaload::layers
