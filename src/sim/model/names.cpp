#include "sim/model/names.hpp"

#include <charconv>

#include "catalog/entries.hpp"
#include "catalog/results.hpp"
#include "sim/model/message.hpp"
#include "support/contains.hpp"
#include "support/strings.hpp"

namespace cudaload::sim::model {

std::size_t slot_count() { return entries::slot_count; }

std::size_t modelled_base(std::string_view name) {
  static constexpr std::initializer_list<entries::Slot> modelled = {
#define CUDALOAD_MODELLED(model, symbol, base, ...) entries::Slot::base,
#include "modelled.inc"
#undef CUDALOAD_MODELLED
  };
  const auto found = entries::find_name(support::trim(name));
  demand(found.slot != entries::Slot::end, "{} is not an entry point.", support::quoted(name));
  const entries::Slot base = entries::row(found.slot).base;
  demand(support::contains(modelled, base), "{} is not simulated, so its calls never arrive.",
         entries::symbol(base));
  return index(base);
}

std::optional<int> parse_result(std::string_view text) {
  constexpr int last_code = results::CUDA_ERROR_UNKNOWN;
  const std::string word = support::lower_case(support::trim(text));
  for (int code = 0; code <= last_code; ++code) {
    if (results::name(code) == nullptr) continue;
    const std::string name = support::lower_case(results::name(code));
    if (word == name || "cuda_error_" + word == name || word == std::to_string(code)) return code;
  }
  return std::nullopt;
}

std::optional<std::size_t> parse_number(std::string_view text, int base) {
  text = support::trim(text);
  std::size_t number = 0;
  const char* const end = text.data() + text.size();
  const auto [next, error] = std::from_chars(text.data(), end, number, base);
  if (error != std::errc() || next != end) return std::nullopt;
  return number;
}

}  // namespace cudaload::sim::model
