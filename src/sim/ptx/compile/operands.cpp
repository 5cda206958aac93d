// The decoder's way from names to registers, addresses and labels.
#include <charconv>

#include "sim/ptx/compile/decoder.hpp"
#include "sim/ptx/compile/families.hpp"
#include "sim/ptx/compile/lanewise.hpp"
#include "sim/ptx/execute/words.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

using Kind = parse::Operand::Kind;

constexpr unsigned max_elements = 4;

// A register of 128 bits is kept as two of 64.
unsigned elements_of(const parse::Variable& variable) {
  return variable.type == Type::b128 ? 2 : variable.elements;
}

// What `pick` finds in a scope, or else in the nearest one around it.
template <typename Pick>
auto search(const parse::Function& function, std::uint32_t scope, Pick pick) {
  for (;; scope = function.scopes[scope].parent) {
    const auto found = pick(function.scopes[scope]);
    if (found || scope == 0) return found;
  }
}

template <typename Map>
const typename Map::mapped_type* entry_of(const Map& map, std::string_view name) {
  const auto found = map.find(name);
  return found != map.end() ? &found->second : nullptr;
}

}  // namespace

Decoder::Found Decoder::find(std::string_view name) const {
  const std::size_t stem = name.find_last_not_of("0123456789") + 1;
  Found found;
  found.variable = search(syntax_, instruction_->scope, [&](const parse::Scope& scope) {
    for (std::size_t split = stem; split < name.size() && name.size() - stem < 20; ++split) {
      const parse::Variable* family = entry_of(scope.variables, name.substr(0, split));
      if (family == nullptr || !family->count) continue;
      std::from_chars(name.data() + split, name.data() + name.size(), found.number);
      if (found.number < *family->count) return family;
    }
    found.number = 0;
    const parse::Variable* single = entry_of(scope.variables, name);
    return single != nullptr && !single->count ? single : nullptr;
  });
  if (const auto* parameter = entry_of(parameters_, name);
      parameter != nullptr && found.variable == nullptr) {
    found.variable = *parameter;
  }
  return found;
}

const Symbol& Decoder::symbol(std::string_view name) {
  const Symbol* found = entry_of(unit_.symbols, name);
  if (found == nullptr) fail(quoted(name) + " is not declared");
  return *found;
}

Operand Decoder::register_of(const Found& found, unsigned element) {
  const auto [kept, is_new] =
      registers_.try_emplace({found.variable, found.number * max_elements + element});
  if (is_new) kept->second = fresh_register();
  return kept->second;
}

Operand Decoder::register_named(const Found& found, const Syntax& syntax) {
  const bool is_vector = elements_of(*found.variable) > 1;
  if (is_vector == syntax.component.empty() || syntax.component.size() > 1) refuse();
  const std::size_t letter = is_vector ? std::string_view("xyzwrgba").find(syntax.component) : 0;
  if (letter == std::string_view::npos) refuse();
  return register_of(found, letter % max_elements);
}

Location Decoder::place_of(const Symbol& symbol, std::string_view name) {
  switch (symbol.kind) {
    case Symbol::Kind::undefined:
      program.undefined.emplace_back(name);
      refuse(compose("uses {}, and the simulator has no definition of that", quoted(name)));
    case Symbol::Kind::shared:
      uses.shared.emplace(symbol.address, symbol.variable);
      return {Space::shared, constant(0), symbol.address};
    case Symbol::Kind::function: uses.addressed.push_back(symbol.function); break;
    case Symbol::Kind::global: break;
  }
  return {Space::global, constant(0), symbol.address};
}

std::optional<Location> Decoder::place_of(const parse::Variable& variable) {
  if (variable.space == Space::reg) return std::nullopt;
  if (variable.space != Space::local && variable.space != Space::param) {
    return place_of(unit_.inner_symbols.at(&variable), variable.name);
  }
  const auto* parameter = entry_of(parameters_, variable.name);
  if (parameter != nullptr && *parameter == &variable) {
    if (!in_kernel()) return Location{Space::local, register_of({&variable}, 0)};
    const auto index = static_cast<std::size_t>(&variable - syntax_.parameters.data());
    return Location{Space::param, constant(0), window::param + arguments_[index].offset};
  }
  const auto [kept, is_new] = local_offsets_.try_emplace(&variable);
  if (is_new) {
    kept->second = round_up(function_.local_bytes, variable.alignment);
    function_.local_bytes = kept->second + variable.size;
    function_.local_alignment = std::max(function_.local_alignment, variable.alignment);
  }
  return Location{Space::local, reserved::locals, kept->second};
}

std::optional<Location> Decoder::variable(const Syntax& syntax) {
  if (syntax.kind != Kind::name) return std::nullopt;
  const Found found = find(syntax.name);
  if (found.variable == nullptr && syntax.name[0] == '%') return std::nullopt;
  auto location = found.variable != nullptr ? place_of(*found.variable)
                                            : place_of(symbol(syntax.name), syntax.name);
  if (location) location->offset += syntax.value;
  return location;
}

Operand Decoder::value_of(const Location& location) {
  if (location.offset == 0) return location.base;
  if (location.base.is_constant()) {
    return constant(program.constants[location.base.index & ~Operand::constant_flag][0] +
                    location.offset);
  }
  return compute(add_handler(), {location.base, constant(location.offset)});
}

Operand Decoder::in(const Syntax& syntax, Type type) {
  if (syntax.kind != Kind::name) {
    const auto bits = parse::bits_as(type, syntax);
    if (!bits) refuse();
    return constant(*bits);
  }
  if (const auto location = variable(syntax)) {
    if (location->space == Space::global && parse::size_of(type) != 8)
      refuse("takes a short address");
    return value_of(*location);
  }
  const Found found = find(syntax.name);
  const auto value =
      found.variable != nullptr ? register_named(found, syntax) : read_special(*this, syntax);
  if (!value) fail(quoted(syntax.name) + " is not declared");
  if (syntax.negated) return compute(not_handler(), {*value});
  return value_of({Space::reg, *value, syntax.value});
}

Operand Decoder::out(const Syntax& syntax) {
  if (syntax.kind != Kind::name || syntax.negated || syntax.value != 0) refuse();
  if (syntax.name == "_") return reserved::sink;
  const Found found = find(syntax.name);
  if (found.variable == nullptr || found.variable->space != Space::reg) {
    fail(quoted(syntax.name) + " is not declared as a register");
  }
  return register_named(found, syntax);
}

bool Decoder::is_predicate(const Syntax& syntax) const {
  const Found found = syntax.kind == Kind::name ? find(syntax.name) : Found{};
  return found.variable != nullptr && found.variable->type == Type::pred;
}

std::pair<Operand, Operand> Decoder::out_pair(std::size_t index) {
  const Syntax& syntax = operand(index);
  if (syntax.kind != Kind::pair) return {out(syntax), reserved::sink};
  return {out(syntax.parts[0]), out(syntax.parts[1])};
}

std::optional<Decoder::Operands> Decoder::vector_register(const Syntax& syntax, unsigned count) {
  if (syntax.kind == Kind::vector) {
    if (syntax.parts.size() != count) refuse();
    return std::nullopt;
  }
  if (count == 1) return std::nullopt;
  const Found found = syntax.kind == Kind::name ? find(syntax.name) : Found{};
  if (found.variable == nullptr || found.variable->space != Space::reg ||
      elements_of(*found.variable) != count)
    refuse();
  Operands elements;
  for (unsigned i = 0; i < count; ++i) elements.push_back(register_of(found, i));
  return elements;
}

Decoder::Operands Decoder::ins(const Syntax& syntax, Type type, unsigned count) {
  if (auto whole = vector_register(syntax, count)) return *whole;
  if (syntax.kind != Kind::vector) return {in(syntax, type)};
  Operands elements;
  for (const Syntax& part : syntax.parts) elements.push_back(in(part, type));
  return elements;
}

Decoder::Operands Decoder::outs(const Syntax& syntax, unsigned count) {
  if (auto whole = vector_register(syntax, count)) return *whole;
  if (syntax.kind != Kind::vector) return {out(syntax)};
  Operands elements;
  for (const Syntax& part : syntax.parts) elements.push_back(out(part));
  return elements;
}

Location Decoder::address(const Syntax& syntax, Space named) {
  if (syntax.kind != Kind::address || syntax.parts.size() != 1) refuse();
  Syntax base = syntax.parts[0];
  if (const auto location = variable(base)) return *location;
  if (named == Space::constant) named = Space::global;
  if (named == Space::param && !in_kernel()) named = Space::local;
  const std::uint64_t offset = std::exchange(base.value, 0);
  return {named, in(base, Type::u64), offset};
}

std::uint32_t Decoder::label(std::string_view name) const {
  const std::size_t* found = search(syntax_, instruction_->scope, [&](const parse::Scope& scope) {
    return entry_of(scope.labels, name);
  });
  if (found == nullptr) fail(compose("there is no label {}", quoted(name)));
  return static_cast<std::uint32_t>(*found);
}

void Decoder::aim_at(const Syntax& target) {
  program.code.back().target = label(target.name);
  is_jump_ = true;
}

void Decoder::aim_at_list(const Syntax& list) {
  const auto* names = search(syntax_, instruction_->scope, [&](const parse::Scope& scope) {
    return entry_of(scope.branch_targets, list.name);
  });
  if (names == nullptr) fail(compose("there is no list of targets {}", quoted(list.name)));
  const auto [table, is_new] =
      tables_.try_emplace(names, static_cast<std::uint32_t>(program.jump_tables.size()));
  program.code.back().target = table->second;
  if (!is_new) return;
  auto& targets = program.jump_tables.emplace_back();
  for (const std::string_view name : *names) targets.push_back(label(name));
}

const Symbol* Decoder::callee(const Syntax& syntax) {
  if (syntax.kind != Kind::name) refuse();
  return find(syntax.name).variable != nullptr ? nullptr : &symbol(syntax.name);
}

std::size_t Decoder::argument_bytes() const { return bytes_of(arguments_); }

}  // namespace cudaload::sim::ptx::compile
