#include "sim/text/message.hpp"

namespace cudaload::sim::text {

std::string vcompose(fmt::string_view format, fmt::format_args arguments) {
  return fmt::vformat(format, arguments);
}

}  // namespace cudaload::sim::text
