// With -lcuda, a call goes to the first module in the symbol order that exports its name: the
// program, the preloaded libraries, the linked ones, and then those opened with RTLD_GLOBAL.
#include "platform/symbols.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "platform/library.hpp"
#include "platform/posix/module.hpp"
#include "platform/process.hpp"

namespace cudaload::platform {
namespace {

using LookUp = void* (*)(void* library, const char* name);

// In a static program nothing can have replaced it.
LookUp real_dlsym() {
  void* real = c_library_function("dlsym");
  return real != nullptr ? reinterpret_cast<LookUp>(real) : &dlsym;
}

// With the static library, the driver is not in the process while preloaded libraries start up, and
// nothing can run early enough to put it there. A hook that looks for the real function then gets
// null, and would crash at the first call. The error that it leaves behind gives it away.
std::array<char, PATH_MAX + 256> error_at_start;

__attribute__((constructor(101))) void remember_error_at_start() {
  const ErrorNumberRestored restored;
  const char* error = dlerror();
  if (error != nullptr)
    std::string_view(error).copy(error_at_start.data(), error_at_start.size() - 1);
}

Function as_function(void* address) { return reinterpret_cast<Function>(address); }

bool is_cudaload(const Module& module) {
  return module.find("cudaload_init") != nullptr || module.is_stand_in();
}

std::optional<Module> module_at(void* address) {
  return find_module([address](const Module& module) {
    return module.segment_at(reinterpret_cast<Address>(address)) != nullptr;
  });
}

}  // namespace

bool is_exported_by_preloaded(support::Span<const char*> symbols) {
  return find_module([symbols](const Module& module) {
           const auto exports = [&module](const char* symbol) {
             return symbol != nullptr && module.find(symbol) != nullptr;
           };
           return module.is_preloaded() && !is_cudaload(module) &&
                  std::any_of(symbols.begin(), symbols.end(), exports);
         })
      .has_value();
}

Function symbol_in(void* library, const char* symbol) {
  void* found = dlsym(library, symbol);
  if (found == nullptr) clear_library_error();
  return as_function(found);
}

bool has_preloaded_libraries() { return find_module(&Module::is_preloaded).has_value(); }

struct Symbols::State {
  void* library;
  const char* name;
  std::optional<Module> module = module_of(library);
  LookUp look_up = real_dlsym();
  std::string premature_hook = find_premature_hook();

  [[nodiscard]] std::string find_premature_hook() const {
    constexpr std::string_view between = ": undefined symbol: ";
    const std::string_view error = error_at_start.data();
    const std::size_t at = error.rfind(between);
    if (at == std::string_view::npos || !module) return {};
    const SymbolName missed(error.data() + at + between.size());
    const auto hook = find_module([&](const Module& other) {
      return other.path() == error.substr(0, at) && other.find(missed) != nullptr;
    });
    return hook && module->find(missed) != nullptr ? std::string(hook->path()) : std::string();
  }

  // Calls `visit(module, may_be_hook)`. The driver would have been loaded with cudaload's module,
  // so only preloaded libraries and earlier ones could come before it. What the program defines are
  // its own shims, which may call us. A stub or another driver of the library's name has been
  // stepped over.
  template <typename Visit>
  void judge_modules(Visit visit) const {
    bool before_own = true;
    for_each_module([&](const Module& other) {
      before_own = before_own && !other.is_own();
      const bool is_library = other.has_record(static_cast<const link_map*>(library));
      const bool is_namesake = other.answers_to(name) && !other.only_looks_like(name);
      visit(other, (before_own || other.is_preloaded()) && other.has_file() && !is_library &&
                       !is_namesake && other.path() != premature_hook &&
                       !platform::is_cudaload(other));
    });
  }

  [[nodiscard]] bool may_be_called(void* function) const {
    const auto holder = module_at(function);
    return !holder || (!platform::is_cudaload(*holder) &&
                       (holder->is_program() || holder->path() != premature_hook));
  }

  // Asking the dynamic linker for a name that nothing global defines takes long.
  [[nodiscard]] std::vector<bool> defined_by_possible_hooks(
      support::Span<const char*> symbols) const {
    std::vector<bool> defined(symbols.size());
    if (!module) return defined;
    std::vector<SymbolName> names;
    judge_modules([&](const Module& other, bool may_be_hook) {
      for (std::size_t i = 0; may_be_hook && i < symbols.size(); ++i) {
        if (i == names.size()) names.emplace_back(symbols[i] != nullptr ? symbols[i] : "");
        if (other.find(names[i]) != nullptr) defined[i] = true;
      }
    });
    return defined;
  }

  // The hook that comes first in the symbol order for a name, or null.
  [[nodiscard]] Function exported_hook(const SymbolName& symbol) const {
    void* first = look_up(RTLD_DEFAULT, symbol.text);
    bool behind_program = false;
    judge_modules([&](const Module& other, bool may_be_hook) {
      if (behind_program && other.is_preloaded() && other.find(symbol) != nullptr) {
        first = other.function(symbol);
        behind_program = false;
      }
      const auto* segment = other.segment_at(reinterpret_cast<Address>(first));
      if (segment == nullptr) return;
      behind_program = other.is_program();
      // Loaders such as cuew export variables under the functions' names.
      if (!may_be_hook || (segment->p_flags & PF_X) == 0) first = nullptr;
    });
    // An address that is in no module here is an auditor's.
    return as_function(first);
  }

  // One that exports the name comes before one that `dlsym` has handed out.
  [[nodiscard]] Symbol with_hook(const char* symbol, Function own, void* handed_out) const {
    const Function exported = exported_hook(symbol);
    if (exported != nullptr && exported != own) return {own, exported, true};
    const bool is_hook = as_function(handed_out) != own && may_be_called(handed_out);
    return {own, is_hook ? as_function(handed_out) : nullptr};
  }
};

Symbols::Symbols(void* library, const char* name) : state_(new State{library, name}) {}

Symbols::~Symbols() = default;

Function Symbols::own(const char* symbol) const {
  const auto& module = state_->module;
  if (void* plain = module ? module->function(symbol) : nullptr) return as_function(plain);
  // It may be in a dependency, or chosen at run time. A handle that a hook made up means something
  // only to that hook.
  void* found = (module ? state_->look_up : &dlsym)(state_->library, symbol);
  // The forwarders of any copy of cudaload would lead back to us.
  const auto holder = found != nullptr ? module_at(found) : std::nullopt;
  return holder && platform::is_cudaload(*holder) ? nullptr : as_function(found);
}

bool Symbols::may_export(const char* symbol) const {
  return !state_->module || state_->module->find(symbol) != nullptr;
}

bool Symbols::is_cudaload() const {
  return state_->module && platform::is_cudaload(*state_->module);
}

Functions Symbols::find(support::Span<const char*> symbols) const {
  const std::vector<bool> defined_elsewhere = state_->defined_by_possible_hooks(symbols);
  const auto& module = state_->module;
  Functions found{std::vector<Function>(symbols.size()), {}};
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    void* handed_out = symbols[i] != nullptr ? dlsym(state_->library, symbols[i]) : nullptr;
    if (handed_out == nullptr) continue;
    const bool is_inside =
        module && module->segment_at(reinterpret_cast<Address>(handed_out)) != nullptr;
    found.own[i] = is_inside ? as_function(handed_out) : own(symbols[i]);
    // A hook has nothing to pass on to where the library lacks the function.
    if (!module || found.own[i] == nullptr) continue;
    if (found.own[i] == as_function(handed_out) && !defined_elsewhere[i]) continue;
    const Symbol symbol = state_->with_hook(symbols[i], found.own[i], handed_out);
    if (symbol.hook == nullptr) continue;
    found.hooked.resize(symbols.size());
    found.hooked[i] = symbol;
  }
  for (std::size_t i = 0; i < found.hooked.size(); ++i) found.hooked[i].own = found.own[i];
  return found;
}

std::string Symbols::premature_hook() const { return state_->premature_hook; }

// A preloaded hook's RTLD_NEXT, and its imports, see only the libraries that are global.
void Symbols::show_to_hooks() const {
  if (!state_->module) return;
  const std::string path(state_->module->path());
  const Library again(dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL));
  if (!again && errno == ENOMEM) throw std::bad_alloc();
}

}  // namespace cudaload::platform
