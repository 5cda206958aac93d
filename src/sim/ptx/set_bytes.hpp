// Which bytes of an allocation have been given a value.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace cudaload::sim::ptx {

/// One bit for each byte, at first unset. Threads may change different bytes at the same time.
class SetBytes {
 public:
  explicit SetBytes(std::size_t size);

  void mark(std::size_t offset, std::size_t count, bool is_set);
  [[nodiscard]] bool any(std::size_t offset, std::size_t count) const;
  [[nodiscard]] bool all(std::size_t offset, std::size_t count) const;

  /// Gives a range the state of one in `source`, which may overlap it.
  void copy(std::size_t offset, const SetBytes& source, std::size_t from, std::size_t count);

 private:
  using Word = std::atomic<std::uint64_t>;
  struct Free {
    void operator()(Word* words) const;
  };

  [[nodiscard]] std::uint64_t bits(std::size_t offset, unsigned count) const;
  void assign(std::size_t word, std::uint64_t which, std::uint64_t values);

  std::unique_ptr<Word, Free> words_;
};

}  // namespace cudaload::sim::ptx
