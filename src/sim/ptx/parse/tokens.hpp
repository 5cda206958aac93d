// Cuts PTX into words, numbers, strings and signs.
#pragma once

#include "sim/ptx/parse/syntax.hpp"

namespace cudaload::sim::ptx::parse {

/// A word that starts with a dot is a token of its own, so "ld.global" is two.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { advance(); }

  /// Empty at the end.
  [[nodiscard]] std::string_view peek() const { return next_; }
  [[nodiscard]] std::uint32_t line() const { return line_; }
  [[nodiscard]] bool at_name() const;
  [[nodiscard]] bool at_number() const;
  [[nodiscard]] bool at_directive() const { return next_.size() > 1 && next_[0] == '.'; }
  [[nodiscard]] bool at_string() const { return next_.size() > 1 && next_[0] == '"'; }

  std::string_view take();
  std::string_view take_name();
  bool accept(std::string_view wanted) { return next_ == wanted && !take().empty(); }
  void expect(std::string_view wanted);

  /// Passes over everything up to and including that token.
  void skip_through(std::string_view last);

  [[noreturn]] void fail(std::string_view what) const { throw Error(line_, what); }
  [[noreturn]] void unexpected(std::string_view wanted) const;

  /// Fails if the depth is past the limit.
  void check_nesting(std::size_t depth) const;

  /// Comes before anything that takes far more memory than its text. Fails past the limit.
  void count_items(std::size_t count);

 private:
  void skip_space();
  [[nodiscard]] std::size_t token_length() const;
  void advance();

  std::string_view rest_;
  std::string_view next_;
  std::uint32_t line_ = 1;
  std::size_t items_ = 0;
};

}  // namespace cudaload::sim::ptx::parse
