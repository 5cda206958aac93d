#include "trace/values.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "trace/word.hpp"

namespace cudaload::trace {
namespace {

// Whether the result is a verdict on what a name, a file or a launch's shape says.
[[gnu::noinline]] bool is_verdict(const Call& call) {
  constexpr std::array<std::string_view, 10> verdicts = {"CUDA_ERROR_NOT_FOUND",
                                                         "CUDA_ERROR_FILE_NOT_FOUND",
                                                         "CUDA_ERROR_INVALID_IMAGE",
                                                         "CUDA_ERROR_INVALID_PTX",
                                                         "CUDA_ERROR_NO_BINARY_FOR_GPU",
                                                         "CUDA_ERROR_UNSUPPORTED_PTX_VERSION",
                                                         "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES",
                                                         "CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE",
                                                         "CUDA_ERROR_INVALID_CLUSTER_SIZE",
                                                         "NVML_ERROR_NOT_FOUND"};
  if (!call.is_made) return false;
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

Word sum_of(const Call& call, const Field& field) {
  const auto* sizes = pointer_in<std::size_t>(call.arguments[field.parameter]);
  return std::accumulate(sizes, sizes + call.arguments[field.partner], Word{0});
}

// This and value_of() are inlined because they run for each value of each call.
[[gnu::always_inline]] inline bool can_fetch(const Call& call, const Field& field) {
  if (field.access == Access::value) return field.kind != Kind::kernel || call.kernel != nullptr;
  if (field.access == Access::member) return true;
  if (field.access == Access::result) return call.end != 0;
  if (field.access == Access::product) return call.succeeded();
  if (call.arguments[field.parameter] == 0) return false;
  return call.succeeded() || (field.access == Access::input && is_verdict(call));
}

[[gnu::always_inline]] inline Word value_of(const Call& call, const Field& field) {
  const Word argument = call.arguments[field.parameter];
  if (field.access == Access::value)
    return field.kind != Kind::kernel ? argument : word_of(call.kernel);
  if (field.access == Access::result) return call.result;
  if (field.access == Access::product) return bytes_of(call);
  return field.access == Access::sum ? sum_of(call, field) : load(field, argument);
}

constexpr std::size_t words_for(std::size_t bytes) {
  return (bytes + sizeof(Word) - 1) / sizeof(Word);
}

// Its length, which is one more than the limit if it is cut, and then its bytes.
[[gnu::noinline]] Word* capture_text(const Call& call, const Field& field, const char* text,
                                     Word* into) {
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
  return can_fetch(call, field) ? std::optional(value_of(call, field)) : std::nullopt;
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
    if (!can_fetch(call, field)) {
      *into++ = call.arguments[field.parameter];
    } else {
      known |= bit;
      *into = value_of(call, field);
      into = field.kind == Kind::text ? capture_text(call, field, pointer_in<char>(*into), into)
                                      : into + 1;
    }
    bit <<= 1U;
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
