#include "sim/ptx/parse/operands.hpp"

#include <charconv>
#include <locale>
#include <sstream>

#include "sim/ptx/bits.hpp"
#include "sim/text/message.hpp"
#include "support/strings.hpp"

namespace cudaload::sim::ptx::parse {
namespace {

using Kind = Operand::Kind;
using text::compose;

std::optional<Operand> digits_as(Kind kind, std::string_view digits, int base) {
  std::uint64_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value, base);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return Operand{kind, false, value};
}

std::optional<Operand> decimal_fraction(std::string_view token) {
  std::istringstream digits{std::string(token)};
  digits.imbue(std::locale::classic());
  double value = 0;
  if (!(digits >> value) || !digits.eof()) return std::nullopt;
  return Operand{Kind::f64, false, to_bits(value)};
}

std::optional<Operand> number_in(std::string_view token) {
  const char radix = token.size() > 2 && token[0] == '0' ? support::lower_case(token[1]) : '0';
  if (radix == 'f' && token.size() == 10) return digits_as(Kind::f32, token.substr(2), 16);
  if (radix == 'd' && token.size() == 18) return digits_as(Kind::f64, token.substr(2), 16);
  if (token.back() == 'U') token.remove_suffix(1);
  if (radix == 'x') return digits_as(Kind::integer, token.substr(2), 16);
  if (radix == 'b') return digits_as(Kind::integer, token.substr(2), 2);
  if (token.find_first_of(".eE") != std::string_view::npos) return decimal_fraction(token);
  return digits_as(Kind::integer, token, token[0] == '0' ? 8 : 10);
}

Operand read_number(Tokens& tokens) {
  const auto number = tokens.at_number() ? number_in(tokens.peek()) : std::nullopt;
  if (!number) tokens.fail(support::quoted(tokens.peek()) + " is not a number");
  tokens.take();
  return *number;
}

Operand apply_sign(const Tokens& tokens, char sign, Operand operand) {
  if (sign == '+') return operand;
  if (operand.kind == Kind::integer) {
    if (sign == '!') operand.value = operand.value == 0 ? 1 : 0;
    if (sign != '!') operand.value = sign == '-' ? 0 - operand.value : ~operand.value;
  } else if (operand.kind == Kind::name && sign == '!') {
    operand.negated = !operand.negated;
  } else if (operand.kind != Kind::name && sign == '-') {
    operand.value ^= std::uint64_t{1} << (operand.kind == Kind::f32 ? 31U : 63U);
  } else {
    tokens.fail(compose("\"{}\" cannot be put before that operand", sign));
  }
  return operand;
}

Operand read_term(Tokens& tokens, std::size_t depth) {
  tokens.check_nesting(depth);
  const std::string_view next = tokens.peek();
  if (next == "-" || next == "+" || next == "~" || next == "!") {
    tokens.take();
    return apply_sign(tokens, next[0], read_term(tokens, depth + 1));
  }
  if (tokens.accept("(")) {
    Operand inner = read_expression(tokens, depth + 1);
    tokens.expect(")");
    return inner;
  }
  if (tokens.accept("WARP_SZ")) return {Kind::integer, false, 32};
  if (!tokens.at_name()) return read_number(tokens);
  Operand operand{Kind::name, false, 0, tokens.take()};
  if (operand.name == "generic" && tokens.peek() == "(") return read_term(tokens, depth + 1);
  if (tokens.at_directive()) operand.component = tokens.take().substr(1);
  return operand;
}

// Zero for what is no operator. After a name, "|" joins two destinations.
int precedence(std::string_view sign, const Operand& left) {
  if (sign == "*" || sign == "/" || sign == "%") return 6;
  if (sign == "+" || sign == "-") return 5;
  if (sign == "<<" || sign == ">>") return 4;
  if (sign == "&") return 3;
  if (sign == "^") return 2;
  return sign == "|" && left.kind == Kind::integer ? 1 : 0;
}

std::uint64_t calculate(const Tokens& tokens, char sign, std::uint64_t a, std::uint64_t b) {
  const auto dividend = from_bits<std::int64_t>(a);
  const auto divisor = from_bits<std::int64_t>(b);
  if ((sign == '/' || sign == '%') && b == 0) tokens.fail("a constant is divided by zero");
  switch (sign) {
    case '*': return a * b;
    case '/': return divisor == -1 ? 0 - a : to_bits(dividend / divisor);
    case '%': return a % b;
    case '+': return a + b;
    case '-': return a - b;
    case '<': return b < 64 ? a << b : 0;
    case '>': return to_bits(dividend >> std::min<std::uint64_t>(b, 63));
    case '&': return a & b;
    case '^': return a ^ b;
    default: return a | b;
  }
}

Operand read_operations(Tokens& tokens, int above, std::size_t depth) {
  Operand left = read_term(tokens, depth);
  for (int own = 0; (own = precedence(tokens.peek(), left)) > above;) {
    const char sign = tokens.take()[0];
    const Operand right = read_operations(tokens, own, depth + 1);
    const bool is_offset = left.kind == Kind::name && (sign == '+' || sign == '-');
    if (right.kind != Kind::integer || (left.kind != Kind::integer && !is_offset)) {
      tokens.fail("arithmetic in an operand is only for integers");
    }
    left.value = calculate(tokens, sign, left.value, right.value);
  }
  return left;
}

Operand read_parts(Tokens& tokens, Kind kind, std::string_view close, std::size_t depth) {
  Operand whole{kind};
  if (kind == Kind::list && tokens.accept(close)) return whole;
  do {
    if (whole.parts.size() == limits::operands) {
      tokens.fail(compose("a list has more than the limit of {} operands", limits::operands));
    }
    whole.parts.push_back(read_operand(tokens, false, depth + 1));
  } while (tokens.accept(","));
  tokens.expect(close);
  return whole;
}

Operand read_single(Tokens& tokens, bool has_lists, std::size_t depth) {
  tokens.check_nesting(depth);
  tokens.count_items(1);
  if (tokens.accept("[")) return read_parts(tokens, Kind::address, "]", depth);
  if (tokens.accept("{")) return read_parts(tokens, Kind::vector, "}", depth);
  if (has_lists && tokens.accept("(")) return read_parts(tokens, Kind::list, ")", depth);
  return read_expression(tokens, depth);
}

}  // namespace

std::uint64_t read_count(Tokens& tokens) {
  const Operand number = read_number(tokens);
  if (number.kind != Kind::integer) tokens.fail("a whole number is needed");
  return number.value;
}

Operand read_expression(Tokens& tokens, std::size_t depth) {
  return read_operations(tokens, 0, depth);
}

Operand read_operand(Tokens& tokens, bool has_lists, std::size_t depth) {
  Operand first = read_single(tokens, has_lists, depth);
  if (!tokens.accept("|")) return first;
  Operand pair{Kind::pair};
  pair.parts.push_back(std::move(first));
  pair.parts.push_back(read_single(tokens, false, depth));
  return pair;
}

}  // namespace cudaload::sim::ptx::parse
