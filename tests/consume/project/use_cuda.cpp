#include <cudaload/cudaload.hpp>
#include <cudaload/table.hpp>

int driver_version() {
  int version = -1;
  if (cudaload::init(CUDA_VERSION).has("cuInit")) cudaload::table().cuDriverGetVersion(&version);
  return cuInit(0) == CUDA_SUCCESS ? version : -1;
}
