#include "sim/model/message.hpp"

namespace cudaload::sim::model {

std::string vcompose(fmt::string_view format, fmt::format_args arguments) {
  return fmt::vformat(format, arguments);
}

}  // namespace cudaload::sim::model
