#include "support/switches.hpp"

#include <cstdlib>
#include <stdexcept>

#include "support/strings.hpp"
#include "support/values.hpp"

namespace test {
namespace {

bool is_on(const std::string& variable) {
  const char* value = std::getenv(variable.c_str());
  if (value == nullptr) return false;
  if (const auto on = cudaload::support::parse_switch(value)) return *on;
  throw std::invalid_argument(variable + " is " + cudaload::support::quoted(value) +
                              ". Write 1 or 0.");
}

}  // namespace

bool gpu_is_required() { return is_on("CUDALOAD_TEST_REQUIRE_GPU"); }

bool gpu_may_fault() { return is_on("CUDALOAD_TEST_FAULT_GPU"); }

}  // namespace test
