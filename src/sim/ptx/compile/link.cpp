#include "sim/ptx/compile/link.hpp"

#include <set>
#include <utility>

#include "sim/ptx/compile/decoder.hpp"
#include "sim/ptx/execute/words.hpp"

namespace cudaload::sim::ptx::compile {
namespace {

using Kind = Symbol::Kind;
using parse::Error;

Symbol shared_symbol(const parse::Variable& variable, std::uint32_t slot) {
  if (slot >= shared_slots) {
    throw Error(variable.line,
                compose("there are more than the limit of {} shared variables", shared_slots));
  }
  return {Kind::shared, std::uint64_t{slot} << shared_slot_shift, &variable};
}

class Linker {
 public:
  Linker(const std::vector<const parse::Module*>& modules, const Allocate& allocate)
      : allocate_(allocate) {
    for (const parse::Module* module : modules) units_.push_back({module});
  }

  Program link() {
    for (const bool weak : {false, true}) {
      for (Unit& unit : units_) define(unit, weak);
    }
    for (Unit& unit : units_) import(unit);
    for (const bool in_kernels : {false, true}) {
      for (const Body& body : bodies_) {
        if (body.syntax->is_kernel == in_kernels) define_inner(body);
      }
    }
    for (const auto& [unit, symbol] : initialized_) initialize(*unit, symbol);
    for (std::uint32_t i = 0; i < bodies_.size(); ++i) decode(i);
    for (std::uint32_t i = 0; i < bodies_.size(); ++i) {
      if (bodies_[i].syntax->is_kernel) add_kernel(i);
    }
    return std::move(output_.program);
  }

 private:
  struct Body {
    Unit* unit;
    const parse::Function* syntax;
    Uses uses{};
  };

  Symbol place(Unit& unit, const parse::Variable& variable, std::uint32_t& next_slot) {
    if (variable.space == Space::shared) {
      return shared_symbol(variable, variable.is_extern ? dynamic_shared_slot : next_slot++);
    }
    if (variable.is_extern || variable.size == 0 || variable.type == Type::opaque) return {};
    if (variable.space != Space::global && variable.space != Space::constant) return {};
    if (variable.space == Space::constant) output_.program.constant_bytes += variable.size;
    const Symbol symbol{Kind::global, allocate_(variable), &variable};
    initialized_.emplace_back(&unit, symbol);
    return symbol;
  }

  // A weak definition gives way to any other of its name.
  template <typename Definition, typename Make>
  void add(Unit& unit, const Definition& definition, Make make) {
    if (definition.is_weak && visible_.count(definition.name) != 0) return;
    const Symbol symbol = make();
    if (!unit.symbols.emplace(definition.name, symbol).second ||
        (definition.is_visible && !visible_.emplace(definition.name, symbol).second)) {
      throw Error(definition.line, quoted(definition.name) + " is defined twice");
    }
  }

  void define(Unit& unit, bool weak) {
    for (const parse::Variable& variable : unit.module->variables) {
      if (variable.is_extern || variable.is_weak != weak) continue;
      add(unit, variable, [&] { return place(unit, variable, next_slot_); });
    }
    for (const parse::Function& function : unit.module->functions) {
      if (function.scopes.empty() || function.is_weak != weak) continue;
      add(unit, function, [&] {
        const auto index = static_cast<std::uint32_t>(bodies_.size());
        bodies_.push_back({&unit, &function});
        return Symbol{Kind::function, window::code + std::uint64_t{16} * index, nullptr, index};
      });
    }
  }

  void import(Unit& unit) {
    Program& program = output_.program;
    const auto declare = [&](std::string_view name, const Symbol& otherwise) {
      const auto found = visible_.find(name);
      unit.symbols.emplace(name, found != visible_.end() ? found->second : otherwise);
    };
    for (const parse::Variable& variable : unit.module->variables) {
      declare(variable.name, variable.is_extern ? place(unit, variable, next_slot_) : Symbol{});
    }
    for (const parse::Function& function : unit.module->functions) declare(function.name, {});
    for (const auto& [alias, name] : unit.module->aliases) unit.symbols[alias] = unit.symbols[name];
    for (const auto& [number, path] : unit.module->files) {
      unit.files[number] = static_cast<std::uint32_t>(program.files.size());
      program.files.push_back(path);
    }
    program.target = std::max(program.target, unit.module->target);
  }

  // No kernel sees another's own variables, so all use the same slots.
  void define_inner(const Body& body) {
    std::uint32_t kernel_slot = next_slot_;
    for (const parse::Scope& scope : body.syntax->scopes) {
      for (const auto& [name, variable] : scope.variables) {
        if (variable.space == Space::reg) continue;
        body.unit->inner_symbols[&variable] =
            place(*body.unit, variable, body.syntax->is_kernel ? kernel_slot : next_slot_);
      }
    }
  }

  void initialize(const Unit& unit, const Symbol& symbol) {
    const parse::Variable& variable = *symbol.variable;
    char* const data =
        reinterpret_cast<char*>(symbol.address);  // NOLINT(performance-no-int-to-ptr)
    variable.initial.copy(data, variable.size);
    for (const parse::Relocation& relocation : variable.relocations) {
      const auto found = unit.symbols.find(relocation.name);
      if (found == unit.symbols.end()) {
        throw Error(variable.line, quoted(relocation.name) + " is not declared");
      }
      const Symbol& target = found->second;
      if (target.kind == Kind::function) addressed_.push_back(target.function);
      const std::uint64_t value = (target.address + relocation.addend) >> relocation.shift;
      if (relocation.offset + relocation.bytes > variable.size) continue;
      std::memcpy(data + relocation.offset, &value, relocation.bytes);
    }
  }

  void decode(std::uint32_t index) {
    Body& body = bodies_[index];
    body.uses = Decoder(output_, *body.unit, *body.syntax).decode_function();
    addressed_.insert(addressed_.end(), body.uses.addressed.begin(), body.uses.addressed.end());
  }

  [[nodiscard]] std::map<std::uint64_t, const parse::Variable*> reachable_shared(
      std::uint32_t kernel) const {
    std::map<std::uint64_t, const parse::Variable*> shared;
    std::set<std::uint32_t> seen;
    bool has_addressed = false;
    for (std::vector<std::uint32_t> open{kernel}; !open.empty();) {
      const std::uint32_t index = open.back();
      open.pop_back();
      if (!seen.insert(index).second || (index != kernel && bodies_[index].syntax->is_kernel))
        continue;
      const Uses& uses = bodies_[index].uses;
      shared.insert(uses.shared.begin(), uses.shared.end());
      open.insert(open.end(), uses.callees.begin(), uses.callees.end());
      if (uses.calls_by_address && !std::exchange(has_addressed, true)) {
        open.insert(open.end(), addressed_.begin(), addressed_.end());
      }
    }
    return shared;
  }

  void add_kernel(std::uint32_t index) {
    const parse::Function& syntax = *bodies_[index].syntax;
    Kernel& kernel = output_.program.kernels.emplace_back();
    kernel.name = syntax.name;
    kernel.function = index;
    kernel.parameters = lay_out(syntax.parameters);
    kernel.max_threads = syntax.max_threads;
    kernel.required_threads = syntax.required_threads;
    kernel.needs_cluster = syntax.needs_cluster;
    if (bytes_of(kernel.parameters) > max_argument_bytes) {
      throw Error(syntax.line, compose("the parameters of {} pass the limit of {} bytes",
                                       quoted(syntax.name), max_argument_bytes));
    }
    for (const auto& [address, variable] : reachable_shared(index)) {
      const auto slot = static_cast<std::uint32_t>(address >> shared_slot_shift);
      if (slot == dynamic_shared_slot) continue;
      kernel.shared.push_back({std::string(variable->name), slot, variable->size});
      if (slot == reserved_shared_slot) continue;
      kernel.shared_bytes = round_up(kernel.shared_bytes, variable->alignment) + variable->size;
    }
  }

  const Allocate& allocate_;
  Output output_;
  std::vector<Unit> units_;
  std::vector<Body> bodies_;  ///< As in Program::functions.
  std::map<std::string_view, Symbol> visible_;
  std::vector<std::pair<const Unit*, Symbol>> initialized_;
  std::vector<std::uint32_t> addressed_;
  std::uint32_t next_slot_ = reserved_shared_slot + 1;
};

}  // namespace

Program link(const std::vector<const parse::Module*>& modules, const Allocate& allocate) {
  return Linker(modules, allocate).link();
}

}  // namespace cudaload::sim::ptx::compile
