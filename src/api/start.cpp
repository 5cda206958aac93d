// What the shared library does as it is loaded, on Linux.
#include "libraries/generated/cuda.hpp"
#include "loader/load.hpp"

namespace cudaload::api {
namespace {

__attribute__((constructor)) void start() { loader::prepare_for_hooks(libraries::cuda::library); }

}  // namespace
}  // namespace cudaload::api
