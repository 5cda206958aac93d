#include "platform/posix/formats.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>

#include "support/bytes.hpp"
#include "support/contains.hpp"
#include "support/patterns.hpp"
#include "support/strings.hpp"

namespace cudaload::platform {
namespace {

using support::starts_with;
using support::value_at;

#if defined(__x86_64__)
constexpr Elf64_Half own_machine = EM_X86_64;
#elif defined(__aarch64__)
constexpr Elf64_Half own_machine = EM_AARCH64;
#elif defined(__powerpc64__)
constexpr Elf64_Half own_machine = EM_PPC64;
#else
#error "NVIDIA has no CUDA driver for this architecture"
#endif

std::optional<std::string> foreign_architecture(const Elf64_Ehdr& header) {
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return "a 32-bit system";
  if (header.e_ident[EI_DATA] != ELFDATA2LSB) return "a big-endian system";
  if (header.e_machine == own_machine) return std::nullopt;
  if (header.e_machine == EM_X86_64) return "x86-64";
  if (header.e_machine == EM_AARCH64) return "AArch64";
  return "ELF machine " + std::to_string(header.e_machine);
}

Fault damaged(std::string detail) { return {CUDALOAD_REASON_DAMAGED_DRIVER, std::move(detail)}; }

Fault harmful(std::string detail) {
  return {CUDALOAD_REASON_DAMAGED_DRIVER, std::move(detail), true};
}

Fault cut_off(std::uint64_t size) {
  return harmful("it is cut off after " + std::to_string(size) + " bytes");
}

// A copy that set the file's size first, and was then interrupted, ends in zeros.
bool ends_unwritten(const Elf64_Ehdr& header, const ReadAt& read) {
  if (header.e_shnum < 2) return false;
  Elf64_Shdr last{};
  const std::uint64_t offset = header.e_shoff + (header.e_shnum - 1U) * sizeof last;
  return read(offset, &last, sizeof last) && last.sh_type == SHT_NULL;
}

std::string_view string_at(std::string_view bytes, std::uint32_t offset) {
  const std::size_t end = bytes.find('\0', offset);
  return end == std::string_view::npos ? std::string_view() : bytes.substr(offset, end - offset);
}

// Where a path of the cache that is for certain processors comes in the order; nothing if this is
// not one of them. ldconfig takes those processors from the names of the path's last folders.
std::optional<std::size_t> rank_of(std::string_view path, const Subfolders& subfolders) {
  std::vector<std::string_view> parts = support::split(path, "/");
  if (parts.size() < 2) return std::nullopt;
  parts.pop_back();
  const Folders& levels = subfolders.levels;
  if (parts.size() >= 2 && parts[parts.size() - 2] == "glibc-hwcaps") {
    const auto level = std::find(levels.begin(), levels.end(), parts.back());
    return level != levels.end() ? std::optional(std::size_t(level - levels.begin()))
                                 : std::nullopt;
  }
  if (support::contains(subfolders.legacy, parts.back())) return levels.size();
  return std::nullopt;
}

}  // namespace

Fault check_elf(std::uint64_t file_size, const ReadAt& read) {
  if (file_size == 0) return {CUDALOAD_REASON_PLACEHOLDER_DRIVER, {}};
  Elf64_Ehdr header{};
  if (!read(0, &header, sizeof header)) return cut_off(file_size);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return damaged("it is not an ELF file");
  if (auto other = foreign_architecture(header)) {
    return {CUDALOAD_REASON_WRONG_ARCHITECTURE, std::move(*other)};
  }
  if (header.e_type != ET_DYN || header.e_phentsize != sizeof(Elf64_Phdr) || header.e_phnum == 0) {
    return damaged("it is not a shared library");
  }

  std::vector<Elf64_Phdr> segments(header.e_phnum);
  if (!read(header.e_phoff, segments.data(), segments.size() * sizeof(Elf64_Phdr))) {
    return cut_off(file_size);
  }
  Elf64_Dyn first_dynamic{};
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_LOAD && segment.p_type != PT_DYNAMIC) continue;
    // Touching a mapped page past the end of the file raises SIGBUS.
    if (segment.p_offset > file_size || segment.p_filesz > file_size - segment.p_offset) {
      return cut_off(file_size);
    }
    if (segment.p_type == PT_DYNAMIC) read(segment.p_offset, &first_dynamic, sizeof first_dynamic);
  }
  if (first_dynamic.d_tag == DT_NULL || ends_unwritten(header, read)) {
    return harmful("part of it was never written");
  }
  return {};
}

// The layout is that of glibc's dl-cache.h. Before glibc 2.32 an older table comes first.
std::vector<std::string> find_in_linker_cache(std::string_view cache, std::string_view wanted,
                                              const Subfolders& subfolders) {
  constexpr std::uint64_t old_count_at = 12;
  constexpr std::uint64_t old_header_size = 16;
  constexpr std::uint64_t old_entry_size = 12;
  constexpr std::uint64_t count_at = 20;
  constexpr std::uint64_t header_size = 48;
  struct Entry {
    std::uint32_t flags, name, path, unused;
    std::uint64_t capabilities;
  };

  if (starts_with(cache, "ld.so-1.7.0")) {
    const std::uint64_t count = value_at<std::uint32_t>(cache, old_count_at).value_or(0);
    const std::uint64_t end = (old_header_size + count * old_entry_size + 7) / 8 * 8;
    cache.remove_prefix(std::min<std::uint64_t>(end, cache.size()));
  }
  if (!starts_with(cache, "glibc-ld.so.cache1.1")) return {};
  const bool is_pattern = support::is_pattern(wanted);
  std::multimap<std::size_t, std::string_view> ranked;
  const std::uint32_t count = value_at<std::uint32_t>(cache, count_at).value_or(0);
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto entry = value_at<Entry>(cache, header_size + i * sizeof(Entry));
    if (!entry) break;
    const std::string_view listed = string_at(cache, entry->name);
    if (!(is_pattern ? support::matches(wanted, listed) : wanted == listed)) continue;
    const std::string_view path = string_at(cache, entry->path);
    const auto rank = entry->capabilities != 0 ? rank_of(path, subfolders)
                                               : std::optional(subfolders.levels.size());
    if (rank && starts_with(path, "/")) ranked.emplace(*rank, path);
  }
  std::vector<std::string> paths;
  for (const auto& [rank, path] : ranked) paths.emplace_back(path);
  return paths;
}

// The first line reads "NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.104.05  <date>", with
// other words for the open modules. The second line has the compiler's version.
std::string parse_kernel_release(std::string_view text) {
  for (const std::string_view word : support::split(support::take_until(text, "\n"), " ")) {
    const bool numeric = word.find_first_not_of("0123456789.") == std::string_view::npos;
    if (numeric && word.find('.') != std::string_view::npos) return std::string(word);
  }
  return {};
}

}  // namespace cudaload::platform
