// NVIDIA does not document the layouts of cubins and fatbins. These are as nvcc 11 to 13 write
// them.
#include "report/image.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/bytes.hpp"
#include "support/contains.hpp"
#include "support/strings.hpp"

namespace cudaload::report {
namespace {

using support::starts_with;
using support::value_at;

constexpr std::string_view elf_magic = "\177ELF";
constexpr std::string_view fatbin_magic = "\x50\xed\x55\xba";
constexpr std::string_view wrapper_magic = "\xb1\x43\x62\x46";
constexpr std::size_t elf_header_size = 64;

struct FatbinHeader {
  std::uint32_t magic;
  std::uint16_t version, header_size;
  std::uint64_t size;
};

struct FatbinEntry {
  std::uint16_t kind, version;
  std::uint32_t header_size;
  std::uint64_t size, unused;
  std::uint16_t minor, major;
  std::uint32_t architecture;
};

std::string code_for(std::uint32_t architecture) {
  return "code for sm_" + std::to_string(architecture);
}

std::string ptx_for(const std::string& version, const std::string& target) {
  return "PTX ISA " + version + " for " + target;
}

std::string describe_cubin(std::string_view bytes) {
  constexpr std::size_t abi_version_at = 8;
  constexpr std::size_t flags_at = 48;
  const auto flags = value_at<std::uint32_t>(bytes, flags_at);
  if (!flags) return {};
  return code_for((bytes[abi_version_at] >= 8 ? *flags >> 8U : *flags) & 0xffU);
}

std::string describe_fatbin(std::string_view bytes) {
  constexpr std::uint16_t ptx = 1;
  constexpr std::uint16_t cubin = 2;
  constexpr std::size_t most = 24;
  std::vector<std::string> parts;
  std::uint64_t at = value_at<FatbinHeader>(bytes, 0).value_or(FatbinHeader{}).header_size;
  while (const auto entry = value_at<FatbinEntry>(bytes, at)) {
    if (entry->header_size < sizeof *entry || entry->size > bytes.size() || parts.size() == most)
      break;
    const std::string part =
        entry->kind == cubin
            ? code_for(entry->architecture)
            : ptx_for(std::to_string(entry->major) + "." + std::to_string(entry->minor),
                      "sm_" + std::to_string(entry->architecture));
    if ((entry->kind == ptx || entry->kind == cubin) && !support::contains(parts, part)) {
      parts.push_back(part);
    }
    at += entry->header_size + entry->size;
  }
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : ", ") + part;
  return text;
}

// A module starts with these two directives, after any comments.
std::string describe_ptx(std::string_view text) {
  constexpr std::size_t longest_word = 16;
  std::string version;
  while (!text.empty()) {
    std::string_view line = support::trim(support::take_until(text, "\n"));
    const std::string_view directive = support::take_until(line, " \t");
    line = support::trim(line);
    const std::string value(support::take_until(line, " \t,/").substr(0, longest_word));
    if (directive == ".version") version = value;
    if (directive == ".target" && !version.empty()) return ptx_for(version, value);
  }
  return {};
}

}  // namespace

std::string describe_image(std::string_view bytes) {
  if (starts_with(bytes, elf_magic)) return describe_cubin(bytes);
  return starts_with(bytes, fatbin_magic) ? describe_fatbin(bytes) : describe_ptx(bytes);
}

// No magic number has a zero byte, so comparing one as text stays within a short PTX string.
std::string_view image_at(const void* image) {
  const auto* bytes = static_cast<const char*>(image);
  if (bytes == nullptr) return {};
  const auto is = [bytes](std::string_view magic) {
    return std::strncmp(bytes, magic.data(), magic.size()) == 0;
  };
  if (is(elf_magic)) return {bytes, elf_header_size};
  if (is(wrapper_magic)) {
    // As __fatBinC_Wrapper_t in fatbinary_section.h.
    const auto inner = value_at<const void*>({bytes, 2 * sizeof image}, sizeof image);
    return image_at(inner.value_or(nullptr));
  }
  if (!is(fatbin_magic)) return bytes;
  const auto header = *value_at<FatbinHeader>({bytes, sizeof(FatbinHeader)}, 0);
  return {bytes, header.header_size + header.size};
}

}  // namespace cudaload::report
