// What must hold for any bytes at all. The property tests and the fuzzer share it.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

#include "catalogs/generated/cuda.hpp"
#include "loader/settings.hpp"
#include "locate/release.hpp"
#include "platform/posix/formats.hpp"
#include "report/image.hpp"
#include "support/contains.hpp"
#include "support/strings.hpp"
#include "support/values.hpp"

namespace test {

inline cudaload::platform::Fault check_elf(std::string_view file) {
  return cudaload::platform::check_elf(file.size(),
                                       [file](std::uint64_t offset, void* into, std::size_t bytes) {
                                         if (offset > file.size() || bytes > file.size() - offset)
                                           return false;
                                         std::memcpy(into, file.data() + offset, bytes);
                                         return true;
                                       });
}

/// Feeds the bytes to every parser. Returns the name of one whose answer is unsound, or null.
inline const char* unsound_parser(std::string_view bytes) {
  using namespace cudaload;
  const auto is_part = [bytes](std::string_view text) {
    return bytes.find(text) != std::string_view::npos;
  };
  if (!check_elf(bytes) && bytes.substr(0, 4) != "\177ELF") return "ELF";
  const auto paths =
      platform::find_in_linker_cache(bytes, "libcuda.so.1", {{"x86-64-v2"}, {"tls"}});
  if (!std::all_of(paths.begin(), paths.end(), is_part)) return "linker cache";
  if (!is_part(platform::parse_kernel_release(bytes))) return "kernel release";
  if (!is_part(locate::release_in_name(bytes))) return "release in name";
  const std::string_view half = bytes.substr(bytes.size() / 2);
  if (locate::compare_releases(bytes, half) != -locate::compare_releases(half, bytes))
    return "order";

  const auto version = support::parse_version(bytes);
  if (version && support::parse_version(support::version_text(*version)) != version)
    return "version";
  const loader::NameList list = loader::parse_names(bytes, catalogs::cuda::catalog);
  if (!list.error.empty() && !list.names.empty()) return "names";
  report::Diagnosis problem;
  const auto hidden = loader::parse_hidden(bytes, catalogs::cuda::catalog, problem);
  const bool names_drivers =
      std::any_of(list.names.begin(), list.names.end(),
                  [](catalogs::Name name) { return name.catalog == &catalogs::cuda::catalog; });
  if (support::contains(hidden, true) != names_drivers || bool(problem) == list.error.empty())
    return "hide";
  if (support::parse_switch(bytes) && support::trim(bytes).size() > 5) return "switch";
  if (loader::parse_request(bytes, {}).value.size() > bytes.size()) return "request";
  if (report::describe_image(bytes).size() > 1000) return "image";
  const std::string line = support::printable(bytes);
  const auto is_control = [](unsigned char c) { return c < ' '; };
  return std::any_of(line.begin(), line.end(), is_control) ? "printable" : nullptr;
}

}  // namespace test
