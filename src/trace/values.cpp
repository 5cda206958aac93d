#include "trace/values.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "trace/word.hpp"

namespace cudaload::trace {
namespace {

// These are verdicts on what a name, a file or a launch's shape says.
bool has_read_inputs(const Call& call) {
  constexpr std::array<std::string_view, 10> verdicts = {
      "CUDA_ERROR_NOT_FOUND",
      "CUDA_ERROR_FILE_NOT_FOUND",
      "CUDA_ERROR_INVALID_IMAGE",
      "CUDA_ERROR_INVALID_PTX",
      "CUDA_ERROR_NO_BINARY_FOR_GPU",
      "CUDA_ERROR_UNSUPPORTED_PTX_VERSION",
      "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES",
      "CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE",
      "CUDA_ERROR_INVALID_CLUSTER_SIZE",
      "NVML_ERROR_NOT_FOUND"};
  if (!call.is_made || call.succeeded()) return call.is_made;
  const char* name = name_of(name_lists[call.point.codes], static_cast<std::uint32_t>(call.code()));
  return name != nullptr && std::find(verdicts.begin(), verdicts.end(), name) != verdicts.end();
}

template <typename Value>
Word load_as(Word address) {
  Value value;
  std::memcpy(&value, pointer_in<void>(address), sizeof value);
  return word_of(value);
}

template <typename Signed>
Word load_whole(const Field& field, Word address) {
  return field.kind == Kind::integer ? load_as<Signed>(address)
                                     : load_as<std::make_unsigned_t<Signed>>(address);
}

Word load(const Field& field, Word structure) {
  const Word address = structure + field.offset;
  switch (field.size) {
    case 0: return address;
    case 1: return load_whole<std::int8_t>(field, address);
    case 2: return load_whole<std::int16_t>(field, address);
    case 4:
      return field.kind == Kind::real ? load_as<float>(address)
                                      : load_whole<std::int32_t>(field, address);
    default: return load_as<Word>(address);
  }
}

std::optional<Word> if_known(bool is_known, Word word) {
  return is_known ? std::optional(word) : std::nullopt;
}

constexpr std::size_t words_for(std::size_t bytes) {
  return (bytes + sizeof(Word) - 1) / sizeof(Word);
}

// Its length, which is one more than the limit if it is cut, and then its bytes.
Word* capture_text(const Call& call, const Field& field, const char* text, Word* into) {
  std::size_t limit = text != nullptr ? longest_text + 1 : 0;
  if (field.access == Access::buffer) {
    const auto room = static_cast<std::int64_t>(call.arguments[field.partner]);
    limit = std::min(limit, static_cast<std::size_t>(std::max<std::int64_t>(room, 0)));
  }
  char* const bytes = reinterpret_cast<char*>(into + 1);
  std::size_t length = 0;
  for (; length < limit && text[length] != '\0'; ++length) bytes[length] = text[length];
  *into = length;
  return into + 1 + words_for(length);
}

}  // namespace

std::optional<Word> fetch(const Call& call, const Field& field) {
  const Word argument = call.arguments[field.parameter];
  switch (field.access) {
    case Access::value:
      if (field.kind != Kind::kernel) return argument;
      return if_known(call.kernel != nullptr, word_of(call.kernel));
    case Access::member: return load(field, argument);
    case Access::input:
      if (argument == 0 || !has_read_inputs(call)) return std::nullopt;
      return load(field, argument);
    case Access::output:
    case Access::buffer:
      if (argument == 0 || !call.succeeded()) return std::nullopt;
      return load(field, argument);
    case Access::sum: {
      if (argument == 0 || !call.succeeded()) return std::nullopt;
      const auto* sizes = pointer_in<std::size_t>(argument);
      return std::accumulate(sizes, sizes + call.arguments[field.partner], Word{0});
    }
    case Access::product: return if_known(call.succeeded(), bytes_of(call));
    case Access::result: return if_known(call.end != 0, call.result);
  }
  return std::nullopt;
}

Word bytes_of(const Call& call) {
  Word bytes = call.succeeded() ? call.point.element_size : 0;
  for (const Field* field = call.point.fields.begin();
       bytes != 0 && field != call.point.fields.end(); ++field) {
    if (field->is_factor) bytes *= fetch(call, *field).value_or(0);
  }
  return bytes;
}

std::size_t longest_capture() {
  std::size_t longest = 0;
  for (const Point& point : points) {
    std::size_t words = point.fields.size();
    for (const Field& field : point.fields) {
      if (field.kind == Kind::text) words += words_for(longest_text + 1);
    }
    longest = std::max(longest, words);
  }
  return longest;
}

Captured capture(const Call& call, Word* into) {
  std::uint32_t known = 0;
  std::uint32_t bit = 1;
  for (const Field& field : call.point.fields) {
    const std::optional<Word> value = fetch(call, field);
    if (value) known |= bit;
    bit <<= 1U;
    if (value && field.kind == Kind::text) {
      into = capture_text(call, field, pointer_in<char>(*value), into);
    } else {
      *into++ = value.value_or(call.arguments[field.parameter]);
    }
  }
  return {into, known};
}

Value take_value(const Field& field, bool is_known, const Word*& from) {
  Value value{field, is_known, *from++, {}, false};
  if (is_known && field.kind == Kind::kernel) value.text = pointer_in<Kernel>(value.word)->name;
  if (is_known && field.kind == Kind::text) {
    value.text = {reinterpret_cast<const char*>(from), std::min<Word>(value.word, longest_text)};
    value.is_cut = value.word > longest_text;
    from += words_for(value.word);
  }
  return value;
}

}  // namespace cudaload::trace
