#include "dispatch/keep.hpp"

#include <array>

namespace cudaload::dispatch {
namespace {

using Unit = std::max_align_t;

// Untouched pages cost nothing. This holds the three libraries and hundreds of messages.
constexpr std::size_t arena_bytes = std::size_t{128} * 1024;
std::array<Unit, arena_bytes / sizeof(Unit)> arena;
std::atomic<std::size_t> used{0};

KeptSet<std::string_view> texts;

}  // namespace

void* keep_bytes(std::size_t size) {
  const std::size_t units = (size + sizeof(Unit) - 1) / sizeof(Unit);
  const std::size_t start = used.fetch_add(units);
  return start + units <= arena.size() ? arena.data() + start : new Unit[units]();
}

const char* keep_text(std::string_view text) {
  if (text.empty()) return "";
  if (const auto* kept = texts.find([&](std::string_view other) { return other == text; })) {
    return kept->data();
  }
  auto* copy = static_cast<char*>(keep_bytes(text.size() + 1));
  text.copy(copy, text.size());
  return texts.add({copy, text.size()}).data();
}

}  // namespace cudaload::dispatch
