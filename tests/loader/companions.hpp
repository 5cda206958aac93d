// Holds our list of a driver's companions against the names in the driver's own file.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <set>

#include "libraries/generated/cuda.hpp"
#include "locate/release.hpp"
#include "support/files.hpp"

namespace test {

inline void check_companions(const std::string& driver) {
  const auto& description = cudaload::libraries::cuda::library.description;
  const std::string release =
      cudaload::locate::release_in_name(std::filesystem::canonical(driver).string());
  CHECK(cudaload::locate::release_in_file(driver, description.traits.release_marker) == release);

  const TemporaryFolder confidential;
  write_file(confidential / "dev/tdx_guest", "");
  const auto listed =
      description.companions(release, cudaload::platform::read_host(confidential.path()));
  const std::set<std::string> ours(listed.begin(), listed.end());

  const std::string bytes = read_file(driver);
  const std::string start = std::string(1, '\0') + "libnvidia-";
  int named = 0;
  for (auto at = bytes.find(start); at != std::string::npos; at = bytes.find(start, at + 1)) {
    const std::string name = bytes.c_str() + at + 1;
    CAPTURE(driver, name);
    CHECK(ours.count(name) == 1);
    ++named;
  }
  CHECK(named >= 3);
}

}  // namespace test
