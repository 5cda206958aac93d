#include "sim/ptx/parse/parser.hpp"

#include <array>
#include <charconv>

#include "sim/ptx/parse/operands.hpp"
#include "sim/ptx/parse/variables.hpp"
#include "sim/text/message.hpp"
#include "support/strings.hpp"

namespace cudaload::sim::ptx::parse {
namespace {

using support::quoted;
using text::compose;

unsigned leading_number(std::string_view text) {
  unsigned value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

struct Linkage {
  bool is_extern = false;
  bool is_visible = false;
  bool is_weak = false;
};

class Parser {
 public:
  explicit Parser(Module& module) : module_(module), tokens_(*module.text) {}

  void read() {
    tokens_.expect(".version");
    if (!tokens_.at_number()) tokens_.unexpected("a version");
    std::string_view version = tokens_.take();
    module_.version = leading_number(support::take_until(version, ".")) * 10;
    module_.version += leading_number(version);
    while (!tokens_.peek().empty()) {
      if (!read_setting() && !read_annotation()) read_definition();
    }
    if (module_.target == 0) throw Error(1, "there is no .target");
  }

 private:
  bool read_setting() {
    if (tokens_.accept(".target")) {
      do {
        std::string_view name = tokens_.take_name();
        if (support::take_prefix(name, "sm_") || support::take_prefix(name, "compute_")) {
          module_.target = leading_number(name);
        }
      } while (tokens_.accept(","));
    } else if (tokens_.accept(".address_size")) {
      module_.address_bits = static_cast<unsigned>(read_count(tokens_));
    } else if (tokens_.accept(".alias")) {
      const std::string_view alias = tokens_.take_name();
      tokens_.expect(",");
      module_.aliases[alias] = tokens_.take_name();
      tokens_.expect(";");
    } else if (tokens_.accept(".section")) {
      tokens_.skip_through("}");
    } else {
      return false;
    }
    return true;
  }

  // These may be inside a function or outside.
  bool read_annotation() {
    if (tokens_.accept(".pragma")) {
      tokens_.skip_through(";");
    } else if (tokens_.accept(".file")) {
      read_file();
    } else if (tokens_.accept(".loc")) {
      read_place();
    } else {
      return false;
    }
    return true;
  }

  // Clang gives a folder and a name, and nvcc a path, a time and a size.
  void read_file() {
    std::string& path = module_.files[static_cast<std::uint32_t>(read_count(tokens_))];
    if (!tokens_.at_string()) tokens_.unexpected("a file's name");
    while (tokens_.at_string()) {
      std::string_view part = tokens_.take();
      part = part.substr(1, part.size() - 2);
      if (support::starts_with(part, "/")) path.clear();
      path.append(path.empty() ? "" : "/").append(part);
    }
    while (tokens_.accept(",")) read_count(tokens_);
  }

  using Position = std::array<std::uint32_t, 3>;  // The file, the line and the column.

  Position read_position() {
    Position position{};
    for (std::uint32_t& part : position) part = static_cast<std::uint32_t>(read_count(tokens_));
    return position;
  }

  void read_place() {
    const Position position = read_position();
    place_ = outermost_ = {position[0], position[1]};
    while (tokens_.accept(",")) {
      if (tokens_.accept("inlined_at")) {
        const Position caller = read_position();
        const auto known = outermost_of_.find(caller);
        outermost_ = known != outermost_of_.end() ? known->second : Place{caller[0], caller[1]};
      } else {
        tokens_.expect("function_name");
        tokens_.take();
        if (tokens_.accept("+")) read_count(tokens_);
      }
    }
    outermost_of_[position] = outermost_;
  }

  void read_definition() {
    Linkage linkage;
    linkage.is_extern = tokens_.accept(".extern");
    linkage.is_weak = tokens_.accept(".weak") || tokens_.accept(".common");
    linkage.is_visible = tokens_.accept(".visible") || linkage.is_weak;
    if (tokens_.peek() == ".entry" || tokens_.peek() == ".func") {
      read_function(linkage);
    } else if (at_variable()) {
      for (Variable& each : read_variables(linkage)) module_.variables.push_back(std::move(each));
    } else {
      tokens_.fail(quoted(tokens_.peek()) + " does not start a declaration");
    }
  }

  [[nodiscard]] bool at_variable() const {
    return tokens_.at_directive() && space_named(tokens_.peek().substr(1));
  }

  std::vector<Variable> read_variables(const Linkage& linkage) {
    Variable specifiers = read_specifiers(tokens_);
    specifiers.is_extern = linkage.is_extern;
    specifiers.is_visible = linkage.is_visible;
    specifiers.is_weak = linkage.is_weak;
    std::vector<Variable> variables;
    do {
      variables.push_back(read_declarator(tokens_, specifiers, initial_budget_));
    } while (tokens_.accept(","));
    tokens_.expect(";");
    return variables;
  }

  std::vector<Variable> read_parameters() {
    std::vector<Variable> parameters;
    if (!tokens_.accept("(") || tokens_.accept(")")) return parameters;
    do {
      parameters.push_back(read_declarator(tokens_, read_specifiers(tokens_), initial_budget_));
      if (parameters.back().space != Space::param && parameters.back().space != Space::reg) {
        tokens_.fail(R"(a parameter must be in ".param" or ".reg")");
      }
    } while (tokens_.accept(","));
    tokens_.expect(")");
    return parameters;
  }

  void read_function(const Linkage& linkage) {
    tokens_.count_items(1);
    Function& function = module_.functions.emplace_back();
    function.line = tokens_.line();
    function.is_kernel = tokens_.take() == ".entry";
    function.is_visible = linkage.is_visible;
    function.is_weak = linkage.is_weak;
    if (!function.is_kernel) function.results = read_parameters();
    function.name = tokens_.take_name();
    function.parameters = read_parameters();
    while (tokens_.at_directive()) {
      if (!read_annotation()) read_property(function);
    }
    if (tokens_.accept(";")) return;
    tokens_.expect("{");
    place_ = outermost_ = {};
    outermost_of_.clear();
    function.scopes.emplace_back();
    read_body(function, 0, 0);
  }

  // Those that are not kept only tune the compiler.
  void read_property(Function& function) {
    const std::string_view name = tokens_.take();
    std::vector<std::uint64_t> values;
    while (tokens_.at_number() || tokens_.accept(",")) values.push_back(read_count(tokens_));
    if (name == ".maxntid") function.max_threads = values;
    if (name == ".reqntid") function.required_threads = values;
    if (name == ".reqnctapercluster" || name == ".explicitcluster") function.needs_cluster = true;
  }

  void read_body(Function& function, std::uint32_t scope, std::size_t depth) {
    tokens_.check_nesting(depth);
    while (!tokens_.accept("}")) {
      if (tokens_.accept("{")) {
        tokens_.count_items(1);
        function.scopes.emplace_back().parent = scope;
        read_body(function, static_cast<std::uint32_t>(function.scopes.size() - 1), depth + 1);
      } else if (const bool is_extern = tokens_.accept(".extern"); is_extern || at_variable()) {
        for (Variable& each : read_variables({is_extern}))
          declare(function.scopes[scope], std::move(each));
      } else if (!read_annotation() && !tokens_.accept(";")) {
        read_statement(function, scope);
      }
    }
  }

  static void declare(Scope& scope, Variable variable) {
    const auto [kept, is_new] = scope.variables.try_emplace(variable.name, variable);
    if (is_new) return;
    throw Error(variable.line, compose("{} is declared on line {} already", quoted(variable.name),
                                       kept->second.line));
  }

  void read_statement(Function& function, std::uint32_t scope) {
    Instruction instruction;
    instruction.line = tokens_.line();
    if (tokens_.accept("@")) {
      instruction.guard_negated = tokens_.accept("!");
      instruction.guard = tokens_.take_name();
    }
    if (!tokens_.at_name()) tokens_.unexpected("an instruction or \"}\"");
    instruction.opcode = tokens_.take();
    if (instruction.guard.empty() && tokens_.accept(":")) {
      return read_labelled(function, function.scopes[scope], instruction.opcode);
    }
    if (++instructions_ > limits::instructions) {
      tokens_.fail(
          compose("there are more than the limit of {} instructions", limits::instructions));
    }
    while (tokens_.at_directive()) {
      if (instruction.modifiers.size() == limits::modifiers)
        tokens_.fail(compose("there are more than the limit of {} modifiers", limits::modifiers));
      instruction.modifiers.push_back(tokens_.take().substr(1));
    }
    if (tokens_.peek() != ";") {
      do {
        instruction.operands.push_back(read_operand(tokens_, instruction.opcode == "call"));
      } while (instruction.operands.size() < limits::operands && tokens_.accept(","));
    }
    tokens_.expect(";");
    instruction.scope = scope;
    instruction.place = place_;
    instruction.outermost = outermost_;
    function.instructions.push_back(std::move(instruction));
  }

  void read_labelled(const Function& function, Scope& scope, std::string_view label) {
    if (tokens_.accept(".branchtargets")) {
      do {
        tokens_.count_items(1);
        scope.branch_targets[label].push_back(tokens_.take_name());
      } while (tokens_.accept(","));
      tokens_.expect(";");
    } else if (tokens_.accept(".callprototype") || tokens_.accept(".calltargets")) {
      tokens_.skip_through(";");  // A call is checked against the function that it reaches.
    } else if (!scope.labels.emplace(label, function.instructions.size()).second) {
      tokens_.fail(compose("the label {} is used twice", quoted(label)));
    }
  }

  Module& module_;
  Tokens tokens_;
  std::size_t initial_budget_ = limits::initial_bytes;
  std::size_t instructions_ = 0;
  Place place_;
  Place outermost_;
  std::map<Position, Place> outermost_of_;
};

}  // namespace

bool looks_like_ptx(std::string_view text) {
  try {
    return Tokens(text).peek() == ".version";
  } catch (const Error&) {
    return false;
  }
}

Module read_module(std::string_view text) {
  if (text.size() > limits::text_bytes) {
    throw Error(compose("it has {} bytes, and the limit is {}", text.size(), limits::text_bytes));
  }
  Module module;
  module.text = std::make_shared<const std::string>(text);
  Parser(module).read();
  return module;
}

}  // namespace cudaload::sim::ptx::parse
