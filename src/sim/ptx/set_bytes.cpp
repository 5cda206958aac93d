#include "sim/ptx/set_bytes.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <vector>

#include "sim/ptx/bits.hpp"

namespace cudaload::sim::ptx {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

// Calls `each` with the offset and length of each part of a range that lies in one word.
template <typename Each>
void by_words(std::size_t offset, std::size_t count, Each each) {
  while (count != 0) {
    const auto part = static_cast<unsigned>(std::min<std::size_t>(count, 64 - offset % 64));
    each(offset, part);
    offset += part;
    count -= part;
  }
}

}  // namespace

// calloc leaves the pages of a large allocation untouched until they are used.
SetBytes::SetBytes(std::size_t size)
    : words_(static_cast<Word*>(std::calloc(size / 64 + 2, sizeof(Word)))) {
  if (!words_) throw std::bad_alloc();
}

void SetBytes::Free::operator()(Word* words) const { std::free(words); }

std::uint64_t SetBytes::bits(std::size_t offset, unsigned count) const {
  const Word* word = words_.get() + offset / 64;
  const unsigned shift = offset % 64;
  std::uint64_t value = word[0].load(relaxed) >> shift;
  if (shift + count > 64) value |= word[1].load(relaxed) << (64 - shift);
  return value & low_bits(count);
}

void SetBytes::assign(std::size_t word, std::uint64_t which, std::uint64_t values) {
  Word& own = words_.get()[word];
  const std::uint64_t changes = (own.load(relaxed) ^ values) & which;
  if (which == ~std::uint64_t{0}) {
    if (changes != 0) own.store(values, relaxed);
    return;
  }
  if ((changes & values) != 0) own.fetch_or(changes & values, relaxed);
  if ((changes & ~values) != 0) own.fetch_and(~(changes & ~values), relaxed);
}

void SetBytes::mark(std::size_t offset, std::size_t count, bool is_set) {
  const std::uint64_t values = is_set ? ~std::uint64_t{0} : 0;
  const std::size_t end = offset + count;
  const std::size_t first = std::min(round_up(offset, 64), end);
  const std::size_t last = std::max(end / 64 * 64, first);
  assign(offset / 64, low_bits(static_cast<unsigned>(first - offset)) << offset % 64, values);
  Word* const words = words_.get();
  for (std::size_t word = first / 64; word < last / 64; ++word) {
    if (words[word].load(relaxed) != values) words[word].store(values, relaxed);
  }
  assign(last / 64, low_bits(static_cast<unsigned>(end - last)), values);
}

bool SetBytes::any(std::size_t offset, std::size_t count) const {
  std::uint64_t found = 0;
  by_words(offset, count, [&](std::size_t at, unsigned part) { found |= bits(at, part); });
  return found != 0;
}

bool SetBytes::all(std::size_t offset, std::size_t count) const {
  std::uint64_t missing = 0;
  by_words(offset, count,
           [&](std::size_t at, unsigned part) { missing |= bits(at, part) ^ low_bits(part); });
  return missing == 0;
}

void SetBytes::copy(std::size_t offset, const SetBytes& source, std::size_t from,
                    std::size_t count) {
  std::vector<std::uint64_t> parts;
  by_words(offset, count, [&](std::size_t at, unsigned part) {
    parts.push_back(source.bits(from + (at - offset), part));
  });
  auto next = parts.begin();
  by_words(offset, count, [&](std::size_t at, unsigned part) {
    assign(at / 64, low_bits(part) << at % 64, *next++ << at % 64);
  });
}

}  // namespace cudaload::sim::ptx
