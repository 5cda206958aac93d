#include "sim/ptx/parse/fatbin.hpp"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>

#include "sim/ptx/bits.hpp"
#include "sim/ptx/parse/syntax.hpp"
#include "sim/text/message.hpp"

namespace cudaload::sim::ptx::parse {
namespace {

using text::compose;

constexpr const char* elf_magic = "\177ELF";
constexpr const char* fatbin_magic = "\x50\xed\x55\xba";
constexpr const char* wrapper_magic = "\xb1\x43\x62\x46";
constexpr std::uint64_t max_fatbin_bytes = std::uint64_t{4} << 30U;

struct Header {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t entry_bytes;
};

struct Wrapper {
  std::uint32_t magic;
  std::uint32_t version;
  const char* fatbin;
};

struct Entry {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t padded_bytes;
  std::uint32_t compressed_bytes;
  std::uint32_t options;
  std::uint32_t code_version;
  std::uint32_t architecture;
  std::uint64_t name;
  std::uint64_t flags;
  std::uint64_t reserved;
  std::uint64_t plain_bytes;
};

constexpr std::uint16_t ptx_kind = 1;
constexpr std::uint16_t bundled_kind = 0x5100;
constexpr std::uint64_t lz4_flag = 0x2000;
constexpr std::uint64_t zstd_flag = 0x8000;

bool starts_as(const char* image, const char* magic) { return std::strncmp(image, magic, 4) == 0; }

template <typename T>
T read(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

std::string expand(const Entry& entry, std::string_view payload) {
  if ((entry.flags & (lz4_flag | zstd_flag)) == 0) return std::string(payload);
  if (entry.compressed_bytes > payload.size()) throw Error("its compressed PTX is cut off");
  if (std::max<std::uint64_t>(entry.plain_bytes, entry.compressed_bytes) > limits::text_bytes) {
    throw Error(compose("its PTX is larger than the limit of {} bytes", limits::text_bytes));
  }
  std::string plain(entry.plain_bytes, '\0');
  if ((entry.flags & zstd_flag) != 0) {
    const std::size_t size =
        ZSTD_decompress(plain.data(), plain.size(), payload.data(), entry.compressed_bytes);
    if (ZSTD_isError(size) != 0) {
      throw Error(compose("zstd cannot expand its PTX: {}", ZSTD_getErrorName(size)));
    }
  } else if (LZ4_decompress_safe(payload.data(), plain.data(),
                                 static_cast<int>(entry.compressed_bytes),
                                 static_cast<int>(plain.size())) < 0) {
    throw Error("LZ4 cannot expand its PTX");
  }
  return plain;
}

}  // namespace

bool is_binary(const char* image) {
  return starts_as(image, elf_magic) || starts_as(image, fatbin_magic) ||
         starts_as(image, wrapper_magic);
}

bool is_fatbin(std::string_view image) { return image.substr(0, 4) == fatbin_magic; }

// The byte after the magic number is the version. A test's stand-in for an image may end there.
std::string_view fatbin_at(const char* image) {
  if (starts_as(image, wrapper_magic) && image[4] != 0) image = read<Wrapper>(image).fatbin;
  if (image == nullptr || !starts_as(image, fatbin_magic) || image[4] == 0) return {};
  const auto header = read<Header>(image);
  if (header.entry_bytes > max_fatbin_bytes) {
    throw Error(
        compose("it claims {} bytes, and the limit is {}", header.entry_bytes, max_fatbin_bytes));
  }
  return {image, header.header_bytes + header.entry_bytes};
}

std::vector<std::string> ptx_in(std::string_view fatbin, unsigned architecture) {
  const auto header = fatbin.size() >= sizeof(Header) ? read<Header>(fatbin.data()) : Header{};
  if (header.header_bytes < sizeof header || header.header_bytes > fatbin.size() ||
      header.entry_bytes > fatbin.size() - header.header_bytes) {
    throw Error("it is cut off, or its header is damaged");
  }
  std::string_view rest = fatbin.substr(header.header_bytes, header.entry_bytes);
  std::optional<Entry> best;
  std::string_view payload;
  std::vector<std::string> texts;
  for (unsigned number = 1; !rest.empty(); ++number) {
    const auto entry = rest.size() >= sizeof(Entry) ? read<Entry>(rest.data()) : Entry{};
    if (entry.header_bytes < sizeof entry || entry.header_bytes > rest.size() ||
        entry.padded_bytes > rest.size() - entry.header_bytes) {
      throw Error(compose("its entry {} is cut off, or has a damaged header", number));
    }
    if (entry.kind == bundled_kind)
      texts.emplace_back(rest.substr(entry.header_bytes, entry.padded_bytes));
    if (entry.kind == ptx_kind && entry.architecture <= architecture &&
        (!best || entry.architecture > best->architecture)) {
      best = entry;
      payload = rest.substr(entry.header_bytes, entry.padded_bytes);
    }
    rest.remove_prefix(entry.header_bytes + entry.padded_bytes);
  }
  if (best) texts.push_back(expand(*best, payload));
  for (std::string& text : texts) text.resize(std::strlen(text.c_str()));
  return texts;
}

std::string bundle(const std::vector<std::string_view>& modules) {
  std::string fatbin(sizeof(Header), '\0');
  for (const std::string_view text : modules) {
    Entry entry{};
    entry.kind = bundled_kind;
    entry.header_bytes = sizeof entry;
    entry.padded_bytes = round_up(text.size(), 8);
    fatbin.append(reinterpret_cast<const char*>(&entry), sizeof entry);
    fatbin.append(text).append(entry.padded_bytes - text.size(), '\0');
  }
  const Header header{read<std::uint32_t>(fatbin_magic), 1, sizeof header,
                      fatbin.size() - sizeof header};
  std::memcpy(fatbin.data(), &header, sizeof header);
  return fatbin;
}

}  // namespace cudaload::sim::ptx::parse
