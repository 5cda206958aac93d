#include "trace/format.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "trace/word.hpp"

namespace cudaload::trace {
namespace {

void put(Buffer& out, std::string_view text) { out.append(text); }

void append_plain_text(Buffer& out, std::string_view text) { append(out, "{:?}", text); }

void append_json_text(Buffer& out, std::string_view text) {
  put(out, nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void append_address(Buffer& out, Word address) {
  if (address == 0) return put(out, "NULL");
  append(out, "{:#x}", address);
}

// From the highest down, because some names stand for a value of several bits.
void append_flags(Buffer& out, Names names, Word flags) {
  std::string_view separator;
  for (std::size_t left = names.size(); left != 0 && flags != 0; --left) {
    const Name* name = &names[left - 1];
    if (name->value == 0 || (flags & name->value) != name->value) continue;
    append(out, "{}{}", std::exchange(separator, "|"), name->text);
    flags &= ~Word{name->value};
  }
  if (flags != 0) append(out, "{}{:#x}", separator, flags);
}

void append_word(Buffer& out, const Field& field, Word word) {
  const Names names = name_lists[field.names];
  if (field.kind == Kind::enumeration) word = static_cast<std::uint32_t>(word);
  if (const char* name = name_of(names, word)) return put(out, name);
  switch (field.kind) {
    case Kind::integer: return append(out, "{}", static_cast<std::int64_t>(word));
    case Kind::enumeration: return append(out, "{}", static_cast<std::int32_t>(word));
    case Kind::real:
      if (field.size == 4) return append(out, "{}", static_cast<float>(real_in(word)));
      return append(out, "{}", real_in(word));
    case Kind::address: return append_address(out, word);
    case Kind::flags: return word == 0 ? put(out, "0") : append_flags(out, names, word);
    case Kind::opaque: return put(out, "{...}");
    default: return append(out, "{}", word);
  }
}

bool is_dimension(const Field& field) { return *field.name == '\0'; }

// A pointer that was not followed is shown once, as an address. An output that was not written is
// of interest only if there was nowhere to write it.
bool stands_for_pointer(const Point& point, const Value& value) {
  const Field& field = value.field;
  switch (field.access) {
    case Access::sum:
    case Access::product:
    case Access::result: return false;
    case Access::output:
    case Access::buffer:
      if (value.word != 0) return false;
      [[fallthrough]];
    default: return &field == point.fields.begin() || (&field - 1)->parameter != field.parameter;
  }
}

void append_known(Buffer& out, const Notation& notation, const Value& value, bool is_in_shape,
                  bool ends_shape) {
  const Kind kind = value.field.kind;
  if (kind == Kind::text || kind == Kind::kernel) {
    return value.is_cut ? notation.append_text(out, std::string(value.text) + "...")
                        : notation.append_text(out, value.text);
  }
  const bool is_number = !is_in_shape && (kind == Kind::integer || kind == Kind::natural);
  if (!is_number) put(out, is_dimension(value.field) ? "x" : notation.around_words);
  append_word(out, value.field, value.word);
  if (!is_number && ends_shape) put(out, notation.around_words);
}

}  // namespace

const Notation plain_notation{"", "=", "", append_plain_text};
const Notation json_notation{"\"", "\":", "\"", append_json_text};

const Word* append_values(Buffer& out, const Notation& notation, const Values& values,
                          std::uint32_t chosen, bool& is_first) {
  const auto& fields = values.point.fields;
  const Word* from = values.words;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Value value = take_value(fields[i], (values.known >> i & 1U) != 0, from);
    if ((chosen >> i & 1U) == 0 || (!value.is_known && !stands_for_pointer(values.point, value)))
      continue;
    if (std::string_view name = value.field.name; !name.empty()) {
      if (!value.is_known) name = name.substr(0, name.find('.'));
      if (!std::exchange(is_first, false)) put(out, ", ");
      for (const auto part : {notation.before_name, name, notation.after_name}) put(out, part);
    }
    if (value.is_known) {
      const bool goes_on = i + 1 < fields.size() && is_dimension(fields[i + 1]);
      append_known(out, notation, value, goes_on || is_dimension(value.field), !goes_on);
    } else {
      put(out, notation.around_words);
      append_address(out, value.word);
      put(out, notation.around_words);
    }
  }
  return from;
}

void append_code(Buffer& out, const Point& point, int code) {
  const char* name = name_of(name_lists[point.codes], static_cast<std::uint32_t>(code));
  if (name != nullptr) return put(out, name);
  append(out, "{}", code);
}

std::string duration_text(double nanoseconds) {
  if (nanoseconds < 1e3) return fmt::format("{:.0f} ns", nanoseconds);
  if (nanoseconds < 1e6) return fmt::format("{:.2f} us", nanoseconds / 1e3);
  if (nanoseconds < 1e9) return fmt::format("{:.2f} ms", nanoseconds / 1e6);
  return fmt::format("{:.2f} s", nanoseconds / 1e9);
}

std::string size_text(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double size = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; size >= 1024; ++unit) size /= 1024;
  return fmt::format("{:.1f} {}", size, units.at(unit));
}

void vappend(Buffer& out, fmt::string_view format, fmt::format_args arguments) {
  fmt::vformat_to(fmt::appender(out), format, arguments);
}

}  // namespace cudaload::trace
