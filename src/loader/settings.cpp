#include "loader/settings.hpp"

#include <cudaload/cudaload.h>

#include <atomic>

#include "platform/process.hpp"
#include "report/log.hpp"
#include "support/strings.hpp"
#include "support/values.hpp"

namespace cudaload::loader {
namespace {

using support::quoted;
using support::trim;

// A base name hides every variant, and a suffixed one both its flavours of default stream.
void hide(catalogs::Name name, std::vector<bool>& hidden) {
  const catalogs::Catalog& catalog = *name.catalog;
  const std::string_view symbol = catalog.symbol(name.slot);
  catalog.for_each_variant(name.slot, [&](catalogs::Slot slot) {
    const std::string_view other = catalog.symbol(slot);
    if (name.is_base || slot == name.slot || other.substr(0, other.rfind("_pt")) == symbol) {
      hidden[slot] = true;
    }
  });
  if (name.is_base)
    hidden[catalog.called_by_header(name.slot, CUDALOAD_CATALOG_VERSION, false)] = true;
}

}  // namespace

std::string setting(const char* name) {
  return name != nullptr ? platform::environment(name).value_or("") : "";
}

NameList parse_names(std::string_view text, const catalogs::Catalog& first) {
  if (text.size() > max_value_length) {
    return {{}, {}, " is longer than " + std::to_string(max_value_length) + " bytes."};
  }
  NameList list;
  for (const std::string_view word : support::split(text, ",; \t\r\n")) {
    const catalogs::Name name = catalogs::find_name(word, first);
    if (name.catalog == nullptr && catalogs::is_of_unlinked_library(word)) {
      if (list.unlinked.empty()) list.unlinked = word;
      continue;
    }
    if (name.catalog == nullptr) {
      return {{},
              {},
              " has " + quoted(word) +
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
  std::string word = support::lower_case(text);
  if (word == "none") return {Kind::none, std::move(word), std::move(source)};
  if (word == "sim") return {Kind::simulator, std::move(word), std::move(source)};
  return {Kind::path, std::string(text), std::move(source)};
}

Request environment_request(const Description& library) {
  if (library.variable == nullptr) return {};
  return parse_request(setting(library.variable), library.variable);
}

std::vector<bool> parse_hidden(std::string_view text, const catalogs::Catalog& catalog,
                               report::Diagnosis& problem) {
  const NameList list = parse_names(text, catalog);
  if (!list.error.empty()) problem = {CUDALOAD_REASON_BAD_SETTING, "CUDALOAD_HIDE" + list.error};
  std::vector<bool> hidden(catalog.rows.size());
  for (const catalogs::Name name : list.names) {
    if (name.catalog == &catalog) hide(name, hidden);
  }
  return hidden;
}

int read_cap(const char* variable, report::Diagnosis& problem) {
  const std::string value = setting(variable);
  const int cap = support::parse_version(value).value_or(0);
  if (cap == 0 && !trim(value).empty()) {
    problem = {CUDALOAD_REASON_BAD_SETTING,
               variable + (" is " + quoted(value)) +
                   ", which is not a CUDA version. Write it as 12.2 or 12020."};
  }
  return cap;
}

std::atomic<int>& declared_version() {
  static std::atomic<int> version{0};
  return version;
}

void configure_log() {
  static std::atomic<bool> configured{false};
  if (configured) return;
  const std::string value = setting("CUDALOAD_LOG");
  const bool only_problems = support::lower_case(trim(value)) == "problems";
  const auto enabled = only_problems ? true : support::parse_switch(value);
  const auto least = only_problems ? report::Weight::problem : report::Weight::routine;
  report::log_to_stderr(enabled.value_or(true) ? least : report::Weight::none);
  if (!configured.exchange(true) && !enabled) {
    report::log("CUDALOAD_LOG is " + quoted(value) + ", not 1 or 0; taken as 1.");
  }
}

}  // namespace cudaload::loader
