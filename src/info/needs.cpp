#include "info/needs.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <stdexcept>
#include <unordered_map>

#include "support/strings.hpp"

namespace cudaload::info {
namespace {

// NVIDIA's typedefs, which `since` follows, date these before the first cuda.h that has them.
EntryPoint dated_by_arrival(EntryPoint entry) {
  static const std::map<std::string_view, int> late = {
#include "info/generated/late_arrivals.inc"
  };
  if (const auto found = late.find(entry.symbol); found != late.end()) {
    if (entry.adapted_since == entry.since) entry.adapted_since = found->second;
    entry.since = found->second;
  }
  return entry;
}

bool looks_like_drivers(std::string_view word) {
  return word.size() > 2 && support::starts_with(word, "cu") && std::isupper(word[2]) != 0 &&
         !support::starts_with(word, "cuFile");
}

using Used = std::map<std::string_view, EntryPoint>;

// Zero if no driver is known to lack any of them.
int latest(const Used& used, int EntryPoint::*since) {
  int version = 0;
  for (const auto& [symbol, entry] : used) version = std::max(version, entry.*since);
  return version;
}

Json floor_of(const Used& used, int EntryPoint::*since) {
  const int version = latest(used, since);
  if (version == 0) return nullptr;
  Json set_by = Json::array();
  for (const auto& [symbol, entry] : used) {
    if (entry.*since == version) set_by.push_back(symbol);
  }
  return {{"version", version}, {"set_by", set_by}};
}

}  // namespace

Json describe_needs(const Symbols& symbols) {
  std::unordered_map<std::string, EntryPoint> known;
  for (const EntryPoint& entry : full_catalog()) {
    // The toolkit's libraries ask nothing of the driver.
    if (entry.library != Library::nvrtc && entry.library != Library::nvjitlink)
      known[support::lower_case(entry.symbol)] = entry;
  }

  Used used;
  Json unknown = Json::array();
  for (const std::string& word : symbols.names) {
    if (const auto found = known.find(support::lower_case(word)); found != known.end()) {
      used[found->second.symbol] = dated_by_arrival(found->second);
    } else if (looks_like_drivers(word) && symbols.defined.count(word) == 0) {
      unknown.push_back(word);
    }
  }
  if (used.empty() && unknown.empty() && !symbols.from_list) {
    throw std::runtime_error(
        "no function of the driver is imported. If the program links cudaload statically, name its "
        "own object files or archives instead. Calls through dlsym or the table cannot be seen.");
  }
  Json adapted = Json::array();
  const int oldest = latest(used, &EntryPoint::adapted_since);
  for (const auto& [symbol, entry] : used) {
    if (entry.since > oldest) adapted.push_back(symbol);
  }
  return {{"symbols", used.size()},
          {"without_adapters", floor_of(used, &EntryPoint::since)},
          {"with_adapters", floor_of(used, &EntryPoint::adapted_since)},
          {"adapted", adapted},
          {"unknown", unknown}};
}

}  // namespace cudaload::info
