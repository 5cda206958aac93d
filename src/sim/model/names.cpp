#include "sim/model/names.hpp"

#include <charconv>

#include "catalogs/generated/cuda.hpp"
#include "catalogs/results.hpp"
#include "sim/text/message.hpp"
#include "support/contains.hpp"
#include "support/fault_rules.hpp"
#include "support/strings.hpp"

namespace cudaload::sim::model {

using catalogs::cuda::catalog;

std::size_t slot_count() { return catalog.rows.size(); }

std::size_t modelled_base(std::string_view name) {
  static constexpr std::initializer_list<catalogs::Slot> modelled = {
#define CUDALOAD_MODELLED(model, symbol, base, ...) catalogs::cuda::base,
#include "modelled.inc"
#undef CUDALOAD_MODELLED
  };
  const auto found = catalogs::find_name(support::trim(name), catalog);
  text::demand(found.catalog != nullptr, "{} is not an entry point.", support::quoted(name));
  const catalogs::Slot base = found.catalog->rows[found.slot].base;
  text::demand(found.catalog == &catalog && support::contains(modelled, base),
               "{} is not simulated, so its calls never arrive.", found.catalog->symbol(base));
  return base;
}

std::optional<int> parse_result(std::string_view text) {
  constexpr int last_code = catalogs::CUDA_ERROR_UNKNOWN;
  for (int code = 0; code <= last_code; ++code) {
    const char* name = catalogs::result_name(code);
    if (name != nullptr && support::spells_code(text, name, code)) return code;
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
