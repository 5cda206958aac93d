#include "locate/release.hpp"

#include <array>
#include <charconv>
#include <optional>

#include "platform/library.hpp"

namespace cudaload::locate {
namespace {

using Numbers = std::array<unsigned, 4>;

std::optional<Numbers> parse(std::string_view text) {
  constexpr unsigned first_major = 100;
  Numbers numbers{};
  const char* at = text.data();
  const char* const end = at + text.size();
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const auto [next, error] = std::from_chars(at, end, numbers[i]);
    if (error != std::errc()) break;
    if (next == end && i > 0 && numbers[0] >= first_major) return numbers;
    if (next == end || *next != '.') break;
    at = next + 1;
  }
  return std::nullopt;
}

}  // namespace

std::string release_in_name(std::string_view path) {
  constexpr std::string_view marker = ".so.";
  const std::size_t at = path.rfind(marker);
  if (at == std::string_view::npos) return {};
  const std::string_view release = path.substr(at + marker.size());
  return parse(release) ? std::string(release) : std::string();
}

std::string release_in_file(const std::string& path, const char* marker) {
  const std::string release = marker != nullptr ? platform::number_after(path, marker) : "";
  return parse(release) ? release : std::string();
}

int compare_releases(std::string_view a, std::string_view b) {
  const auto first = parse(a);
  const auto second = parse(b);
  if (!first || !second || *first == *second) return 0;
  return *first < *second ? -1 : 1;
}

}  // namespace cudaload::locate
