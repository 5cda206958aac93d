#include "dispatch/settings.hpp"

#include <algorithm>

#include "support/strings.hpp"
#include "support/values.hpp"

namespace cudaload::dispatch {
namespace {

using entries::Slot;
using support::lower_case;
using support::parse_version;
using support::trim;

// A base name hides every variant, and a suffixed one both its flavours of default stream.
void hide(entries::Name name, Limits& limits) {
  const std::string_view symbol = entries::symbol(name.slot);
  entries::for_each_variant(name.slot, [&](Slot slot) {
    const std::string_view other = entries::symbol(slot);
    if (name.is_base || slot == name.slot || other.substr(0, other.rfind("_pt")) == symbol) {
      limits.hidden.set(index(slot));
    }
  });
  if (name.is_base) {
    limits.hidden.set(index(entries::called_by_header(name.slot, CUDALOAD_CATALOG_VERSION, false)));
  }
}

}  // namespace

NameList parse_names(std::string_view text) {
  if (text.size() > max_value_length) {
    return {{}, " is longer than " + std::to_string(max_value_length) + " bytes."};
  }
  NameList list;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(",; \t\r\n"));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (word.empty()) continue;
    const auto name = entries::find_name(word);
    if (name.slot == Slot::end) {
      return {{},
              " has " + support::quoted(word) +
                  ", which is not an entry point. `cudaload-info --entry-points` lists them."};
    }
    list.names.push_back(name);
  }
  return list;
}

Request parse_request(std::string_view text, std::string source) {
  using Kind = Request::Kind;
  text = trim(text.substr(0, max_value_length + 1));
  if (text.empty()) return {};
  std::string word = lower_case(text);
  if (word == "none") return {Kind::none, std::move(word), std::move(source)};
  if (word == "sim") return {Kind::simulator, std::move(word), std::move(source)};
  return {Kind::path, std::string(text), std::move(source)};
}

Limits parse_limits(std::string_view max_version, std::string_view hide_list,
                    report::Diagnosis& problem) {
  Limits limits;
  if (!trim(max_version).empty()) {
    limits.max_version = parse_version(max_version).value_or(0);
    if (limits.max_version == 0) {
      problem = {CUDALOAD_REASON_BAD_SETTING,
                 "CUDALOAD_MAX_VERSION is " + support::quoted(max_version) +
                     ", which is not a CUDA version. Write it as 12.2 or 12020."};
    }
  }
  const NameList list = parse_names(hide_list);
  if (!list.error.empty()) problem = {CUDALOAD_REASON_BAD_SETTING, "CUDALOAD_HIDE" + list.error};
  for (const entries::Name name : list.names) hide(name, limits);
  return limits;
}

}  // namespace cudaload::dispatch
