// For builds that have no libelf.
#include <stdexcept>

#include "info/imports.hpp"

namespace cudaload::info {

Linkage linkage_of(const std::string& path) {
  throw std::runtime_error(
      path +
      " is compiled code, and this cudaload-info was built without libelf. Try `nm -uD app "
      "| cudaload-info --needs`, or `nm -u` for object files.");
}

}  // namespace cudaload::info
