#include "sim/ptx/parse/variables.hpp"

#include "sim/ptx/bits.hpp"
#include "sim/ptx/parse/operands.hpp"
#include "sim/text/message.hpp"
#include "support/strings.hpp"

namespace cudaload::sim::ptx::parse {
namespace {

using support::quoted;
using text::compose;

constexpr std::size_t max_alignment = std::size_t{1} << 20U;

std::size_t read_alignment(Tokens& tokens) {
  const std::uint64_t value = read_count(tokens);
  if (value == 0 || value > max_alignment || (value & (value - 1)) != 0) {
    tokens.fail(compose("the alignment {} is not a power of two up to {}", value, max_alignment));
  }
  return value;
}

class Initializer {
 public:
  /// `sizes` has the bytes of the whole, of one of its elements, and so on down to one number.
  Initializer(Tokens& tokens, Variable& variable, std::vector<std::size_t> sizes,
              std::size_t& budget)
      : tokens_(tokens), variable_(variable), sizes_(std::move(sizes)), budget_(budget) {}

  /// Reads the part that starts at `offset`, and returns where its last value ends.
  std::size_t read(std::size_t level, std::size_t offset) {
    if (!tokens_.accept("{")) return read_value(offset);
    if (level + 1 >= sizes_.size()) tokens_.fail(quoted(variable_.name) + " has too many braces");
    const std::size_t end = offset + (sizes_[level] != 0 ? sizes_[level] : limits::variable_bytes);
    while (!tokens_.accept("}")) {
      if (offset >= end) tokens_.fail(quoted(variable_.name) + " has too many initial values");
      const bool is_nested = tokens_.peek() == "{";
      const std::size_t reached = read(level + 1, offset);
      offset = is_nested ? offset + sizes_[level + 1] : reached;
      if (tokens_.peek() != "}") tokens_.expect(",");
    }
    return offset;
  }

 private:
  std::size_t read_value(std::size_t offset) {
    const unsigned bytes = size_of(variable_.type);
    reserve(offset + bytes);
    Operand value = read_expression(tokens_);
    unsigned shift = 0;
    // "0xFF00(x)" picks one byte of x.
    if (value.kind == Operand::Kind::integer && tokens_.accept("(")) {
      shift = bit_width(value.value >> 8U);
      value = read_expression(tokens_);
      tokens_.expect(")");
    }
    if (value.kind == Operand::Kind::name) {
      tokens_.count_items(1);
      variable_.relocations.push_back(
          {offset, std::min(bytes, 8U), shift, value.name, value.value});
    } else if (const auto bits = bits_as(variable_.type, value)) {
      const std::uint64_t shifted = *bits >> shift;
      std::memcpy(&variable_.initial[offset], &shifted, std::min(bytes, 8U));
    } else {
      tokens_.fail(
          compose("an initial value does not suit the type of {}", quoted(variable_.name)));
    }
    return offset + bytes;
  }

  void reserve(std::size_t end) {
    if (end <= variable_.initial.size()) return;
    if (end - variable_.initial.size() > budget_) {
      tokens_.fail(compose("the initial values pass the limit of {} bytes", limits::initial_bytes));
    }
    budget_ -= end - variable_.initial.size();
    variable_.initial.resize(end);
  }

  Tokens& tokens_;
  Variable& variable_;
  std::vector<std::size_t> sizes_;
  std::size_t& budget_;
};

std::vector<std::size_t> read_sizes(Tokens& tokens, const Variable& variable) {
  std::vector<std::size_t> sizes;
  while (tokens.accept("[")) {
    tokens.check_nesting(sizes.size());
    sizes.push_back(tokens.peek() == "]" ? 0 : read_expression(tokens).value);
    tokens.expect("]");
  }
  if (variable.elements > 1) sizes.push_back(variable.elements);
  sizes.push_back(size_of(variable.type));
  for (std::size_t i = sizes.size() - 1; i-- > 0;) {
    if (sizes[i + 1] == 0) tokens.fail("only the first dimension of an array can be left open");
    if (sizes[i] > limits::variable_bytes / sizes[i + 1]) {
      tokens.fail(compose("{} is larger than the limit of {} bytes", quoted(variable.name),
                          limits::variable_bytes));
    }
    sizes[i] *= sizes[i + 1];
  }
  return sizes;
}

}  // namespace

Variable read_specifiers(Tokens& tokens) {
  Variable variable;
  variable.line = tokens.line();
  const auto space = tokens.at_directive() ? space_named(tokens.peek().substr(1)) : std::nullopt;
  if (!space) tokens.unexpected("a state space, such as \".param\",");
  tokens.take();
  variable.space = *space;
  std::optional<Type> type;
  bool describes_pointee = false;
  while (tokens.at_directive()) {
    const std::string_view word = tokens.take().substr(1);
    if (word == "align") {
      const std::size_t alignment = read_alignment(tokens);
      if (!describes_pointee) variable.alignment = alignment;
    } else if (word == "attribute") {
      tokens.expect("(");
      variable.is_managed = tokens.accept(".managed");
      if (!variable.is_managed) tokens.skip_through(")");
      tokens.expect(")");
    } else if (word == "v2" || word == "v4") {
      variable.elements = word == "v2" ? 2 : 4;
    } else if (word == "ptr" || (describes_pointee && space_named(word))) {
      describes_pointee = true;
    } else if (type || !(type = type_named(word))) {
      tokens.fail(compose("\".{}\" does not belong in a declaration", word.substr(0, 40)));
    }
  }
  if (!type) tokens.unexpected("a type");
  variable.type = *type;
  variable.alignment =
      std::max<std::size_t>(variable.alignment, std::size_t{size_of(*type)} * variable.elements);
  return variable;
}

Variable read_declarator(Tokens& tokens, Variable specifiers, std::size_t& initial_budget) {
  Variable variable = std::move(specifiers);
  tokens.count_items(1);
  variable.name = tokens.take_name();
  if (tokens.accept("<")) {
    variable.count = read_count(tokens);
    tokens.expect(">");
  }
  const std::vector<std::size_t> sizes = read_sizes(tokens, variable);
  variable.size = sizes[0];
  if (!tokens.accept("=")) return variable;
  if (variable.type == Type::opaque) {
    tokens.skip_through("}");
  } else if (variable.space == Space::global || variable.space == Space::constant) {
    const std::size_t end = Initializer(tokens, variable, sizes, initial_budget).read(0, 0);
    if (variable.size == 0) variable.size = round_up(end, sizes[1]);
  } else {
    tokens.fail("only a global or a constant can have an initial value");
  }
  return variable;
}

}  // namespace cudaload::sim::ptx::parse
