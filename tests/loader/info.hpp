// Runs cudaload-info.
#pragma once

#include <nlohmann/json.hpp>

#include "loader/fake_driver.hpp"
#include "support/hardware.hpp"

namespace test {

/// Its report as JSON, having checked its exit status and that it is otherwise silent.
inline nlohmann::json info(const Environment& environment,
                           std::vector<std::string> arguments = {}) {
  arguments.emplace_back("--json");
  const Outcome outcome = run(program("cudaload-info"), arguments, environment);
  CHECK(outcome.err.empty());
  auto report = nlohmann::json::parse(outcome.out);
  CHECK(outcome.status == (report["usable"] == true ? 0 : 1));
  return report;
}

}  // namespace test
