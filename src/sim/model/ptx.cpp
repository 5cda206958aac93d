#include "sim/model/ptx.hpp"

#include <algorithm>
#include <cstring>
#include <locale>
#include <sstream>
#include <stdexcept>

#include "sim/model/heap.hpp"
#include "sim/model/names.hpp"
#include "support/strings.hpp"

namespace cudaload::sim::model {
namespace {

using support::starts_with;
using Token = std::string_view;

class Tokens {
 public:
  explicit Tokens(std::string_view text) : all_(text), rest_(text) { advance(); }

  /// Empty at the end.
  [[nodiscard]] Token peek() const { return next_; }

  Token take() {
    if (next_.empty()) fail("the text ends in the middle of a declaration");
    const Token taken = next_;
    advance();
    return taken;
  }

  bool accept(Token wanted) { return next_ == wanted && !take().empty(); }

  void expect(Token wanted) {
    if (!accept(wanted)) fail(support::quoted(wanted) + " is missing");
  }

  /// Passes over the rest of a bracket that has been opened.
  void skip_to(Token open, Token close) {
    for (std::size_t depth = 1; depth != 0;) {
      const Token token = take();
      if (token == open) ++depth;
      if (token == close) --depth;
    }
  }

  [[noreturn]] void fail(const std::string& what) const {
    const auto line = 1 + std::count(all_.begin(), all_.end() - rest_.size(), '\n');
    throw std::invalid_argument(compose("line {}: {}", line, what));
  }

 private:
  [[nodiscard]] std::size_t length_through(std::string_view end, std::size_t from) const {
    const std::size_t found = rest_.find(end, from);
    return found == std::string_view::npos ? rest_.size() : found + end.size();
  }

  void advance() {
    constexpr std::string_view breaks = " \t\r\n\f\v{}()[],;=/\"";
    for (;;) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(breaks.substr(0, 6)), rest_.size()));
      const bool is_line_comment = starts_with(rest_, "//");
      if (!is_line_comment && !starts_with(rest_, "/*")) break;
      rest_.remove_prefix(length_through(is_line_comment ? "\n" : "*/", 2));
    }
    std::size_t length = std::max<std::size_t>(rest_.find_first_of(breaks), 1);
    if (starts_with(rest_, "\"")) length = length_through("\"", 1);
    next_ = rest_.substr(0, length);
    rest_.remove_prefix(next_.size());
  }

  std::string_view all_;
  std::string_view rest_;
  Token next_;
};

std::optional<std::size_t> parse_integer(Token token) {
  const bool negative = support::take_prefix(token, "-");
  if (support::ends_with(token, "U")) token.remove_suffix(1);
  const std::string prefix = support::lower_case(token.substr(0, 2));
  // 0f and 0d give a floating-point number's bits.
  const bool is_hex = prefix == "0x" || prefix == "0f" || prefix == "0d";
  const auto value = is_hex ? parse_number(token.substr(2), 16)
                            : parse_number(token, starts_with(token, "0") ? 8 : 10);
  return value && negative ? 0 - *value : value;
}

std::size_t take_count(Tokens& tokens) {
  const Token token = tokens.take();
  const auto count = parse_integer(token);
  if (!count) tokens.fail(support::quoted(token) + " is not a number");
  return *count;
}

struct Variable {
  std::string name;
  std::size_t scalar = 0;  ///< The size of one number.
  std::size_t size = 0;    ///< Zero for a texture, or an array whose size is left open.
  std::size_t alignment = 0;
  bool is_float = false;
  bool is_managed = false;
};

void read_declarator(Tokens& tokens, std::size_t element, Variable& variable) {
  variable.name = tokens.take();
  variable.size = element;
  while (tokens.accept("[")) {
    variable.size = capped_product(variable.size, tokens.peek() == "]" ? 0 : take_count(tokens));
    tokens.expect("]");
  }
}

// Reads up to the name, and returns the size of one element.
std::size_t read_type(Tokens& tokens, Variable& variable) {
  std::size_t lanes = 1;
  bool points = false;
  while (starts_with(tokens.peek(), ".")) {
    const Token word = tokens.take();
    const std::size_t number =
        parse_number(word.substr(std::min<std::size_t>(2, word.size()))).value_or(0);
    if (starts_with(word, ".ptr")) points = true;
    if (support::ends_with(word, ".align")) {
      const std::size_t alignment = take_count(tokens);
      if (!points) variable.alignment = alignment;
    } else if (word == ".attribute") {
      tokens.expect("(");
      variable.is_managed = tokens.peek() == ".managed";
      tokens.skip_to("(", ")");
    } else if (starts_with(word, ".v") && number != 0) {
      lanes = number;
    } else if (number != 0) {
      variable.scalar = number / 8;
      variable.is_float = word[1] == 'f';
    }
  }
  const std::size_t element = capped_product(variable.scalar, lanes);
  variable.alignment = std::max({variable.alignment, element, std::size_t{1}});
  return element;
}

template <typename T>
std::string bytes_of(T value) {
  std::string bytes(sizeof value, '\0');
  std::memcpy(bytes.data(), &value, sizeof value);
  return bytes;
}

std::optional<std::string> parse_value(Token token, const Variable& variable) {
  if (variable.scalar > sizeof(std::size_t)) return std::nullopt;
  const std::string prefix = support::lower_case(token.substr(0, 2));
  if (!variable.is_float || prefix == (variable.scalar == 8 ? "0d" : "0f")) {
    const auto bits = parse_integer(token);
    return bits ? std::optional(bytes_of(*bits).substr(0, variable.scalar)) : std::nullopt;
  }
  std::istringstream digits{std::string(token)};
  digits.imbue(std::locale::classic());
  double value = 0;
  if (!(digits >> value) || !digits.eof() || variable.scalar < 4) return std::nullopt;
  return variable.scalar == 8 ? bytes_of(value) : bytes_of(static_cast<float>(value));
}

void read_initializer(Tokens& tokens, const Variable& variable, PtxGlobal& global) {
  std::size_t depth = 0;
  bool is_nested = false;
  while (depth != 0 || (tokens.peek() != "," && tokens.peek() != ";")) {
    const Token token = tokens.take();
    if (token == "{") {
      is_nested = ++depth > 1 || is_nested;
    } else if (token == "}" && depth != 0) {
      --depth;
    } else if (token != ",") {
      const auto value = parse_value(token, variable);
      global.is_known = global.is_known && value;
      global.initial += value.value_or("");
    }
  }
  if (global.size == 0) global.size = global.initial.size();
  // Short inner lists would need padding.
  if (is_nested && global.initial.size() != global.size) global.is_known = false;
  if (global.is_known && global.initial.size() > global.size) {
    tokens.fail(support::quoted(global.name) + " has too many initial values");
  }
}

void read_globals(Tokens& tokens, std::vector<PtxGlobal>& globals) {
  Variable variable;
  const std::size_t element = read_type(tokens, variable);
  do {
    read_declarator(tokens, element, variable);
    PtxGlobal global{variable.name, variable.size, {}, true, variable.is_managed};
    if (tokens.accept("=")) read_initializer(tokens, variable, global);
    if (global.size != 0) globals.push_back(std::move(global));
  } while (tokens.accept(","));
  tokens.expect(";");
}

void read_kernel(Tokens& tokens, std::vector<PtxKernel>& kernels) {
  PtxKernel kernel{std::string(tokens.take()), {}, 0};
  if (tokens.accept("(") && !tokens.accept(")")) {
    do {
      tokens.expect(".param");
      Variable variable;
      read_declarator(tokens, read_type(tokens, variable), variable);
      kernel.parameters.push_back({variable.size, variable.alignment, 0});
    } while (tokens.accept(","));
    tokens.expect(")");
  }
  while (!tokens.accept("{")) {
    const Token word = tokens.take();
    if (word == ";") return;
    if (word == ".pragma") tokens.skip_to("", ";");
    if (word != ".maxntid" && word != ".reqntid") continue;
    kernel.max_threads = take_count(tokens);
    while (tokens.accept(","))
      kernel.max_threads = capped_product(kernel.max_threads, take_count(tokens));
  }
  tokens.skip_to("{", "}");
  kernels.push_back(std::move(kernel));
}

}  // namespace

bool looks_like_ptx(std::string_view text) { return Tokens(text).peek() == ".version"; }

Ptx read_ptx(std::string_view text) {
  Ptx ptx;
  for (Tokens tokens(text); !tokens.peek().empty();) {
    const Token word = tokens.take();
    if (starts_with(word, "sm_") && ptx.target == 0) {
      const Token digits = word.substr(3, word.find_first_not_of("0123456789", 3) - 3);
      ptx.target = parse_number(digits).value_or(0);
    } else if (word == ".extern") {
      tokens.skip_to("", ";");
    } else if (word == ".entry") {
      read_kernel(tokens, ptx.kernels);
    } else if (word == ".global" || word == ".const") {
      read_globals(tokens, ptx.globals);
    } else if (word == "{" || word == "(") {
      tokens.skip_to(word, word == "{" ? "}" : ")");
    } else if (word == "}" || word == ")") {
      tokens.fail(support::quoted(word) + " closes nothing");
    }
  }
  demand(ptx.target != 0, "line 1: there is no .target");
  return ptx;
}

}  // namespace cudaload::sim::model
