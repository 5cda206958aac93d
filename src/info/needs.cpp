#include "info/needs.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>
#include <stdexcept>
#include <unordered_map>

#include "support/strings.hpp"

namespace cudaload::info {
namespace {

std::string read_text(std::istream& input) {
  constexpr std::size_t limit = std::size_t{64} << 20U;
  std::string text;
  std::array<char, 65536> block{};
  while (input.read(block.data(), block.size()) || input.gcount() > 0) {
    const std::string_view piece(block.data(), static_cast<std::size_t>(input.gcount()));
    if (piece.find('\0') != std::string_view::npos) {
      throw std::runtime_error(
          "the input is not a list of names. Try: nm -u app | cudaload-info --needs");
    }
    text += piece;
    if (text.size() > limit) throw std::runtime_error("the input is longer than 64 MiB");
  }
  if (input.bad()) throw std::runtime_error("the input cannot be read");
  return text;
}

// Each word that could be one of NVIDIA's symbols. A word with a dot or a slash is a file's name.
std::set<std::string_view> candidate_words(std::string_view text) {
  const auto in_word = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '/';
  };
  std::set<std::string_view> words;
  while (!text.empty()) {
    const auto length = std::find_if_not(text.begin(), text.end(), in_word) - text.begin();
    std::string_view word = text.substr(0, static_cast<std::size_t>(length));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    support::take_prefix(word, "__imp_");
    const std::string start = support::lower_case(word.substr(0, 2));
    if ((start == "cu" || start == "nv") && word.find_first_of("./") == std::string_view::npos) {
      words.insert(word);
    }
  }
  return words;
}

using Used = std::map<std::string_view, EntryPoint>;

Json floor_of(const Used& used, int EntryPoint::*since) {
  int version = 0;
  for (const auto& [symbol, entry] : used) version = std::max(version, entry.*since);
  if (version == 0) return nullptr;
  Json set_by = Json::array();
  for (const auto& [symbol, entry] : used) {
    if (entry.*since == version) set_by.push_back(symbol);
  }
  return {{"version", version}, {"set_by", set_by}};
}

}  // namespace

Json describe_needs(std::istream& input) {
  std::unordered_map<std::string, EntryPoint> known;
  for (const EntryPoint& entry : full_catalog()) {
    // The toolkit's libraries ask nothing of the driver.
    if (entry.library != Library::nvrtc && entry.library != Library::nvjitlink)
      known[support::lower_case(entry.symbol)] = entry;
  }

  const std::string text = read_text(input);
  Used used;
  Json unknown = Json::array();
  for (const std::string_view word : candidate_words(text)) {
    if (const auto found = known.find(support::lower_case(word)); found != known.end()) {
      used[found->second.symbol] = found->second;
    } else if (word.size() > 2 && support::starts_with(word, "cu") && std::isupper(word[2]) != 0 &&
               !support::starts_with(word, "cuFile")) {
      unknown.push_back(word);
    }
  }
  Json adapted = Json::array();
  const Json with_adapters = floor_of(used, &EntryPoint::adapted_since);
  for (const auto& [symbol, entry] : used) {
    if (entry.since > 0 && entry.since > with_adapters["version"]) adapted.push_back(symbol);
  }
  return {{"symbols", used.size()},
          {"without_adapters", floor_of(used, &EntryPoint::since)},
          {"with_adapters", with_adapters},
          {"adapted", adapted},
          {"unknown", unknown}};
}

}  // namespace cudaload::info
