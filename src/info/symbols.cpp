#include "info/symbols.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include "info/imports.hpp"
#include "support/contains.hpp"
#include "support/strings.hpp"

namespace cudaload::info {
namespace {

bool is_binary(std::string_view bytes) { return bytes.find('\0') != std::string_view::npos; }

bool is_elf_or_archive(std::string_view start) {
  return support::starts_with(start, "\177ELF") || support::starts_with(start, "!<arch>\n");
}

// All of a text, but only enough of another input to tell what it is.
std::string read_start(std::istream& input, const std::string& name) {
  constexpr std::size_t limit = std::size_t{64} << 20U;
  std::string text;
  std::array<char, 65536> block{};
  while (input.read(block.data(), block.size()) || input.gcount() > 0) {
    const std::string_view piece(block.data(), static_cast<std::size_t>(input.gcount()));
    text += piece;
    if (is_binary(piece)) return text;
    if (text.size() > limit) throw std::runtime_error(name + " is longer than 64 MiB");
  }
  if (input.bad()) throw std::runtime_error(name + " cannot be read");
  return text;
}

void require_list(std::string_view start, const std::string& name) {
  if (is_binary(start) && support::starts_with(start, "MZ")) {
    throw std::runtime_error(name +
                             " is a Windows program. Try `dumpbin /imports app.exe | cudaload-info "
                             "--needs`, or `objdump -p` in place of dumpbin.");
  }
  if (support::starts_with(start, "#!"))
    throw std::runtime_error(name + " is a script. Name the program that it starts.");
  if (is_binary(start) || support::starts_with(start, "!<thin>\n")) {
    throw std::runtime_error(name +
                             " is neither an ELF file, an ordinary archive nor a list of names. "
                             "Try: nm -u FILE | cudaload-info --needs");
  }
  if (start.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    throw std::runtime_error(name +
                             " is empty. `nm -u` lists nothing for a stripped program, so name the "
                             "program itself: cudaload-info --needs app");
  }
}

// Each word that could be one of NVIDIA's symbols. A word with a dot or a slash is a file's name.
void add_words(std::string_view text, std::set<std::string>& words) {
  const auto in_word = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '/';
  };
  while (!text.empty()) {
    const auto length = std::find_if_not(text.begin(), text.end(), in_word) - text.begin();
    std::string_view word = text.substr(0, static_cast<std::size_t>(length));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    support::take_prefix(word, "__imp_");
    const std::string start = support::lower_case(word.substr(0, 2));
    if ((start == "cu" || start == "nv") && word.find_first_of("./") == std::string_view::npos) {
      words.emplace(word);
    }
  }
}

void add_input(const std::string& path, Symbols& symbols) {
  const bool piped = path.empty() || path == "-";
  const std::string name = piped ? "standard input" : path;
  const auto native = std::filesystem::u8path(path);
  std::ifstream file;
  if (!piped) file.open(native, std::ios::binary);
  if (!piped && !file) throw std::runtime_error("cannot open " + path);

  const std::string start = read_start(piped ? std::cin : file, name);
  if (!is_elf_or_archive(start)) {
    require_list(start, name);
    add_words(start, symbols.names);
    symbols.from_list = true;
  } else if (piped || !std::filesystem::is_regular_file(native)) {
    throw std::runtime_error(name +
                             " is compiled code, which is read only from a file. Try: "
                             "cudaload-info --needs app");
  } else {
    const Linkage linkage = linkage_of(path);
    for (const std::string& symbol : linkage.imports) add_words(symbol, symbols.names);
    // A driver or its stub may lie among a program's files.
    if (support::contains(linkage.exports, "cuInit")) return;
    for (const std::string& symbol : linkage.exports) add_words(symbol, symbols.defined);
  }
}

}  // namespace

Symbols read_symbols(const std::vector<std::string>& paths) {
  Symbols symbols;
  if (paths.empty()) add_input("-", symbols);
  for (const std::string& path : paths) add_input(path, symbols);
  return symbols;
}

}  // namespace cudaload::info
