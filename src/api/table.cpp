// The public table of the driver and its video libraries.
#include <cudaload/cudaload.h>

#include "api/tables.hpp"
#include "libraries/generated/cuda.hpp"
#include "libraries/generated/nvcuvid.hpp"
#include "libraries/generated/nvenc.hpp"
#include "loader/load.hpp"

using namespace cudaload;

namespace {

constexpr std::array in_table = {&libraries::cuda::library, &libraries::nvcuvid::library,
                                 &libraries::nvenc::library};
api::PublicTable table;

}  // namespace

const cudaload_table* cudaload_get_table_of_size(size_t size) {
  loader::acquire(libraries::cuda::library);
  return static_cast<const cudaload_table*>(
      table.fill(in_table, size, api::refuse_newer<libraries::cuda::library>));
}

const cudaload_table* cudaload_get_table() { return cudaload_get_table_of_size(0); }

size_t cudaload_table_size() { return api::count_members(in_table) * sizeof(dispatch::Function); }
