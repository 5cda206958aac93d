#include "sim/ptx/parse/tokens.hpp"

#include "sim/text/message.hpp"
#include "support/strings.hpp"

namespace cudaload::sim::ptx::parse {
namespace {

using support::starts_with;
using text::compose;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

std::size_t end_of_word(std::string_view text, std::size_t at) {
  while (at < text.size() && (is_letter(text[at]) || is_digit(text[at]))) ++at;
  return at;
}

std::size_t end_of_number(std::string_view text) {
  std::size_t end = end_of_word(text, 0);
  if (text.substr(end, 1) == ".") end = end_of_word(text, end + 1);
  const bool is_decimal =
      text.substr(0, end - 1).find_first_not_of("0123456789.") == std::string_view::npos;
  const bool has_sign = text.substr(end, 1) == "-" || text.substr(end, 1) == "+";
  if (is_decimal && has_sign && support::lower_case(text[end - 1]) == 'e') {
    end = end_of_word(text, end + 1);
  }
  return end;
}

}  // namespace

bool Tokens::at_name() const {
  return !next_.empty() && (is_letter(next_[0]) || (next_[0] == '%' && next_.size() > 1));
}

bool Tokens::at_number() const { return !next_.empty() && is_digit(next_[0]); }

std::string_view Tokens::take() {
  if (next_.empty()) fail("the text ends in the middle of a declaration");
  const std::string_view taken = next_;
  advance();
  return taken;
}

std::string_view Tokens::take_name() {
  if (!at_name()) unexpected("a name");
  return take();
}

void Tokens::expect(std::string_view wanted) {
  if (!accept(wanted)) unexpected(support::quoted(wanted));
}

void Tokens::skip_through(std::string_view last) {
  while (take() != last) {
  }
}

void Tokens::unexpected(std::string_view wanted) const {
  if (next_.empty()) fail(compose("the text ends where {} should be", wanted));
  fail(compose("{} is missing before {}", wanted, support::quoted(next_)));
}

void Tokens::check_nesting(std::size_t depth) const {
  if (depth > limits::nesting) {
    fail(compose("the nesting is deeper than the limit of {} levels", limits::nesting));
  }
}

void Tokens::count_items(std::size_t count) {
  if ((items_ += count) > limits::items)
    fail(compose("there are more than the limit of {} operands and declarations", limits::items));
}

void Tokens::skip_space() {
  while (!rest_.empty()) {
    std::size_t length = 1;
    if (starts_with(rest_, "//")) {
      length = std::min(rest_.find('\n'), rest_.size());
    } else if (starts_with(rest_, "/*")) {
      length = rest_.find("*/", 2);
      if (length == std::string_view::npos) fail("a comment never ends");
      length += 2;
    } else if (!support::trim(rest_.substr(0, 1)).empty()) {
      return;
    }
    line_ += static_cast<std::uint32_t>(std::count(rest_.begin(), rest_.begin() + length, '\n'));
    rest_.remove_prefix(length);
  }
}

std::size_t Tokens::token_length() const {
  const char first = rest_[0];
  if (is_digit(first)) return end_of_number(rest_);
  if (is_letter(first) || first == '%') return end_of_word(rest_, 1);
  if (first == '.') {
    std::size_t end = end_of_word(rest_, 1);
    while (rest_.substr(end, 2) == "::") end = end_of_word(rest_, end + 2);
    return end;
  }
  if (first == '"') {
    for (std::size_t at = 1; at < rest_.size() && rest_[at] != '\n'; ++at) {
      if (rest_[at] == '"') return at + 1;
      if (rest_[at] == '\\') ++at;
    }
    fail("a string never ends");
  }
  return starts_with(rest_, "<<") || starts_with(rest_, ">>") ? 2 : 1;
}

void Tokens::advance() {
  skip_space();
  next_ = rest_.empty() ? rest_ : rest_.substr(0, token_length());
  rest_.remove_prefix(next_.size());
}

}  // namespace cudaload::sim::ptx::parse
