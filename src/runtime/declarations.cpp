#include "runtime/declarations.hpp"

#if __has_include(<cxxabi.h>)
#include <cxxabi.h>
#endif

#include <array>
#include <charconv>
#include <memory>

#include "support/bytes.hpp"
#include "support/strings.hpp"

namespace cudaload::runtime {
namespace {

using std::string_view;
using support::value_at;

constexpr std::uint32_t fatbin_magic = 0xba55ed50;
constexpr std::uint32_t elf_magic = 0x464c457f;
constexpr string_view blanks = " \t\r\n";

template <typename Value>
std::uint64_t field(string_view bytes, std::uint64_t at) {
  return value_at<Value>(bytes, at).value_or(0);
}

string_view part_of(string_view bytes, std::uint64_t at, std::uint64_t size = UINT64_MAX) {
  return at < bytes.size() ? bytes.substr(at, size) : string_view();
}

unsigned leading_number(string_view text) {
  unsigned number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// The text less its comments and strings, either of which may hold anything.
std::string bare_ptx(string_view ptx) {
  std::string bare;
  while (!ptx.empty()) {
    const std::size_t plain = std::min(ptx.find_first_of("/\""), ptx.size());
    bare.append(ptx.substr(0, plain)).push_back(' ');
    ptx.remove_prefix(plain);
    string_view closing;
    if (support::take_prefix(ptx, "//")) {
      closing = "\n";
    } else if (support::take_prefix(ptx, "/*")) {
      closing = "*/";
    } else if (support::take_prefix(ptx, "\"")) {
      closing = "\"";
    } else {
      support::take_prefix(ptx, "/");
    }
    ptx = part_of(ptx, std::min(ptx.find(closing), ptx.size()) + closing.size());
  }
  return bare;
}

// Such as ".param .u64 .ptr .global .align 8 data" or ".param .align 4 .b8 pair[8]".
std::optional<cudaload_parameter> read_ptx_parameter(string_view text) {
  cudaload_parameter parameter{};
  const bool is_array = text.find('[') != string_view::npos;
  const string_view head = support::take_until(text, "[");
  bool is_pointer = false;
  for (std::size_t dot = head.find('.'); dot != string_view::npos; dot = head.find('.', dot + 1)) {
    string_view rest = head.substr(dot + 1);
    const string_view word = support::take_until(rest, ". \t\r\n");
    is_pointer = is_pointer || word == "ptr";
    const unsigned bits = word.empty() ? 0 : leading_number(word.substr(1));
    if (bits == 0) continue;
    // Vectors and packed types are not read.
    if (word[0] == 'v' || word.find('x') != string_view::npos) return std::nullopt;
    parameter.size = bits / 8;
    if (word[0] == 'u' || word[0] == 's') parameter.type = CUDALOAD_TYPE_INTEGER;
    if (word[0] == 'f') parameter.type = CUDALOAD_TYPE_FLOATING;
  }
  if (is_pointer) parameter.type = CUDALOAD_TYPE_POINTER;
  if (is_array) {
    // A count in another base, or with another dimension, is left to the driver.
    const string_view count = support::trim(support::take_until(text, "]"));
    if (support::starts_with(count, "0") || !support::trim(text).empty()) return std::nullopt;
    parameter = {parameter.size * leading_number(count), CUDALOAD_TYPE_UNKNOWN, 0, 0};
  }
  return parameter.size != 0 ? std::optional(parameter) : std::nullopt;
}

void read_ptx(string_view ptx, const KernelVisitor& visit) {
  constexpr string_view entry = ".entry";
  const std::string bare = bare_ptx(ptx.substr(0, ptx.find('\0')));
  for (auto at = bare.find(entry); at != std::string::npos; at = bare.find(entry, at + 1)) {
    string_view rest = string_view(bare).substr(at + entry.size());
    if (rest.empty() || blanks.find(rest[0]) == string_view::npos) continue;
    rest = support::trim(rest.substr(0, rest.find_first_of("{;")));
    const string_view name = rest.substr(0, rest.find_first_of("( \t\r\n"));
    rest = support::trim(rest.substr(name.size()));
    const string_view list = support::take_prefix(rest, "(") ? support::take_until(rest, ")") : "";
    Parameters parameters;
    bool understood = !name.empty();
    for (const string_view text : support::split(list, ",")) {
      const auto parameter = read_ptx_parameter(text);
      understood = understood && parameter;
      if (parameter) parameters.push_back(*parameter);
    }
    if (understood) visit(name, parameters);
  }
}

// A kernel's .nv.info section is a list of records: a format, an attribute, and two bytes that
// hold a value or, in format 4, the size of what follows.
std::optional<Parameters> read_kernel_info(string_view records) {
  constexpr std::uint64_t sized_format = 4;
  constexpr std::uint64_t parameter_attribute = 0x17;
  constexpr std::uint64_t large_parameter_attribute = 0x45;
  Parameters parameters;
  while (records.size() >= 4) {
    const std::uint64_t attribute = field<std::uint8_t>(records, 1);
    const bool sized = field<std::uint8_t>(records, 0) == sized_format;
    const string_view value = part_of(records, 4, sized ? field<std::uint16_t>(records, 2) : 0);
    records.remove_prefix(4 + value.size());
    if (attribute == large_parameter_attribute) return std::nullopt;
    if (attribute != parameter_attribute) continue;
    const std::size_t index = field<std::uint16_t>(value, 4);
    if (index >= parameters.size()) parameters.resize(index + 1);
    parameters[index].size = static_cast<unsigned>(field<std::uint32_t>(value, 8) >> 18U);
  }
  // Finding none is no proof that there are none: the format is not documented.
  return parameters.empty() ? std::nullopt : std::optional(parameters);
}

void read_cubin(string_view cubin, const KernelVisitor& visit) {
  const auto section = [cubin](std::uint64_t index) {
    return part_of(part_of(cubin, field<std::uint64_t>(cubin, 40)),
                   index * field<std::uint16_t>(cubin, 58));
  };
  const auto contents = [cubin](string_view header) {
    return part_of(cubin, field<std::uint64_t>(header, 24), field<std::uint64_t>(header, 32));
  };
  const string_view names = contents(section(field<std::uint16_t>(cubin, 62)));
  for (std::uint64_t index = 0; index < field<std::uint16_t>(cubin, 60); ++index) {
    string_view name = part_of(names, field<std::uint32_t>(section(index), 0));
    name = name.substr(0, name.find('\0'));
    if (!support::take_prefix(name, ".nv.info.")) continue;
    if (const auto parameters = read_kernel_info(contents(section(index))))
      visit(name, *parameters);
  }
}

// PTX comes last, because it says more.
void read_fatbin(string_view fatbin, const KernelVisitor& visit) {
  constexpr std::uint64_t ptx_kind = 1;
  constexpr std::uint64_t cubin_kind = 2;
  constexpr std::uint64_t smallest_header = 48;
  for (const std::uint64_t kind : {cubin_kind, ptx_kind}) {
    string_view parts =
        part_of(fatbin, field<std::uint16_t>(fatbin, 6), field<std::uint64_t>(fatbin, 8));
    while (field<std::uint32_t>(parts, 4) >= smallest_header) {
      const string_view rest = part_of(parts, field<std::uint32_t>(parts, 4));
      const string_view code = part_of(rest, 0, field<std::uint64_t>(parts, 8));
      const bool compressed = field<std::uint32_t>(parts, 16) != 0;
      if (field<std::uint16_t>(parts, 0) == kind && !compressed)
        (kind == ptx_kind ? read_ptx : read_cubin)(code, visit);
      parts = rest.substr(code.size());
    }
  }
}

struct BuiltInType {
  string_view name;
  cudaload_type type;
  unsigned short size;
};

// Device code has the host's sizes.
constexpr std::array<BuiltInType, 14> built_in_types{{
    {"bool", CUDALOAD_TYPE_INTEGER, 1},
    {"char", CUDALOAD_TYPE_INTEGER, 1},
    {"signed char", CUDALOAD_TYPE_SIGNED, 1},
    {"unsigned char", CUDALOAD_TYPE_UNSIGNED, 1},
    {"short", CUDALOAD_TYPE_SIGNED, 2},
    {"unsigned short", CUDALOAD_TYPE_UNSIGNED, 2},
    {"int", CUDALOAD_TYPE_SIGNED, 4},
    {"unsigned int", CUDALOAD_TYPE_UNSIGNED, 4},
    {"long", CUDALOAD_TYPE_SIGNED, sizeof(long)},
    {"unsigned long", CUDALOAD_TYPE_UNSIGNED, sizeof(long)},
    {"long long", CUDALOAD_TYPE_SIGNED, 8},
    {"unsigned long long", CUDALOAD_TYPE_ADDRESS, 8},
    {"float", CUDALOAD_TYPE_FLOATING, 4},
    {"double", CUDALOAD_TYPE_FLOATING, 8},
}};

// CUDA's vectors have one of these names, and then the number of members.
constexpr std::array<BuiltInType, 12> vector_members{{
    {"char", CUDALOAD_TYPE_SIGNED, 1},
    {"uchar", CUDALOAD_TYPE_UNSIGNED, 1},
    {"short", CUDALOAD_TYPE_SIGNED, 2},
    {"ushort", CUDALOAD_TYPE_UNSIGNED, 2},
    {"int", CUDALOAD_TYPE_SIGNED, 4},
    {"uint", CUDALOAD_TYPE_UNSIGNED, 4},
    {"long", CUDALOAD_TYPE_SIGNED, sizeof(long)},
    {"ulong", CUDALOAD_TYPE_UNSIGNED, sizeof(long)},
    {"longlong", CUDALOAD_TYPE_SIGNED, 8},
    {"ulonglong", CUDALOAD_TYPE_ADDRESS, 8},
    {"float", CUDALOAD_TYPE_FLOATING, 4},
    {"double", CUDALOAD_TYPE_FLOATING, 8},
}};

cudaload_parameter class_of(unsigned count, cudaload_type member, unsigned size) {
  unsigned type = member;
  for (unsigned rest = size; rest != 0; rest /= 2) type += CUDALOAD_TYPE_CLASS;
  return {count * size, static_cast<unsigned char>(type), 0, 0};
}

// The host has no type for a half, so any 16 bits may hold one.
cudaload_parameter read_cuda_class(string_view type) {
  if (type == "__half" || type == "__nv_bfloat16") return class_of(1, CUDALOAD_TYPE_UNKNOWN, 2);
  if (type == "__half2" || type == "__nv_bfloat162") return class_of(2, CUDALOAD_TYPE_UNKNOWN, 2);
  if (support::ends_with(type, "4_16a") || support::ends_with(type, "4_32a")) type.remove_suffix(4);
  if (type.empty() || type.back() < '1' || type.back() > '4') return {};
  for (const BuiltInType& each : vector_members) {
    if (each.name == type.substr(0, type.size() - 1))
      return class_of(static_cast<unsigned>(type.back() - '0'), each.type, each.size);
  }
  return {};
}

string_view unqualified(string_view type) {
  for (const string_view qualifier : {" restrict", " volatile", " const"}) {
    if (support::ends_with(type, qualifier))
      return unqualified(type.substr(0, type.size() - qualifier.size()));
  }
  return type;
}

cudaload_parameter read_type(string_view type) {
  type = unqualified(support::trim(type));
  if (support::ends_with(type, "*")) {
    const cudaload_parameter element = read_type(type.substr(0, type.size() - 1));
    return {8, CUDALOAD_TYPE_POINTER, element.type, static_cast<unsigned short>(element.size)};
  }
  for (const BuiltInType& each : built_in_types)
    if (each.name == type) return {each.size, static_cast<unsigned char>(each.type), 0, 0};
  return read_cuda_class(type);
}

// Such as "void scale<float>(float*, Pair<int, int>)". It is read from the end, because the name
// may have brackets too.
[[maybe_unused]] std::optional<Parameters> read_declaration(string_view text) {
  if (!support::ends_with(text, ")")) return std::nullopt;
  Parameters parameters;
  std::size_t end = text.size() - 1;
  int depth = 0;
  for (std::size_t at = end; at-- > 0;) {
    const char c = text[at];
    if (depth == 0 && (c == ',' || c == '(')) {
      const string_view type = support::trim(text.substr(at + 1, end - at - 1));
      if (!type.empty()) parameters.insert(parameters.begin(), read_type(type));
      if (c == '(') return parameters;
      end = at;
    }
    if (c == ')' || c == '>' || c == '}') ++depth;
    if (c == '(' || c == '<' || c == '{') --depth;
  }
  return std::nullopt;
}

}  // namespace

string_view whole_image(const char* image) {
  const auto starts_with = [image](const char* magic) {
    return std::strncmp(image, magic, 4) == 0;
  };
  if (starts_with("\x50\xed\x55\xba")) {
    const string_view header(image, 16);
    return {image, field<std::uint16_t>(header, 6) + field<std::uint64_t>(header, 8)};
  }
  if (!starts_with("\177ELF")) return image;
  const string_view header(image, 64);
  return {image, field<std::uint64_t>(header, 40) +
                     field<std::uint16_t>(header, 58) * field<std::uint16_t>(header, 60)};
}

void read_image(string_view image, const KernelVisitor& visit) {
  const std::uint64_t magic = field<std::uint32_t>(image, 0);
  if (magic == fatbin_magic) return read_fatbin(image, visit);
  if (magic == elf_magic) return read_cubin(image, visit);
  read_ptx(image, visit);
}

std::optional<Parameters> read_mangled_name([[maybe_unused]] const char* name) {
#if __has_include(<cxxabi.h>)
  if (!support::starts_with(name, "_Z")) return std::nullopt;
  int status = 0;
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(name, nullptr, nullptr, &status), std::free);
  if (status == -1) throw std::bad_alloc();
  if (plain) return read_declaration(plain.get());
#endif
  return std::nullopt;
}

}  // namespace cudaload::runtime
