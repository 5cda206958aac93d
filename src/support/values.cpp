#include "support/values.hpp"

#include <array>
#include <charconv>

#include "support/strings.hpp"

namespace cudaload::support {

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::optional<int> parse_version(std::string_view text) {
  text = trim(text);
  if (!text.empty() && (text.front() == 'v' || text.front() == 'V')) text.remove_prefix(1);
  std::array<unsigned, 3> parts{};
  std::size_t count = 0;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data();; ++at) {
    if (count == parts.size()) return std::nullopt;
    const auto [next, error] = std::from_chars(at, end, parts[count++]);
    if (error != std::errc() || (next != end && *next != '.')) return std::nullopt;
    at = next;
    if (at == end) break;
  }
  const auto [major, minor, patch] = parts;
  if (major >= 1 && major <= 99 && minor <= 99) return static_cast<int>(major * 1000 + minor * 10);
  // CUDA's minor versions have one digit, which tells 12020 from a mistyped 1220.
  const bool is_number = count == 1 && major < 100000 && major % 1000 < 100;
  if (is_number && is_version(static_cast<int>(major))) return static_cast<int>(major / 10 * 10);
  return std::nullopt;
}

std::optional<bool> parse_switch(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word == "1" || word == "on" || word == "true" || word == "yes") return true;
  if (word.empty() || word == "0" || word == "off" || word == "false" || word == "no") return false;
  return std::nullopt;
}

}  // namespace cudaload::support
