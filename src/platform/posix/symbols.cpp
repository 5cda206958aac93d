// With -lcuda, a call goes to the first module in the symbol order that exports its name: the
// program, the preloaded libraries, the linked ones, and then those opened with RTLD_GLOBAL.
#include "platform/symbols.hpp"

#include <dlfcn.h>

#include <cerrno>

#include "platform/library.hpp"
#include "platform/posix/module.hpp"

namespace cudaload::platform {
namespace {

using LookUp = void* (*)(void* library, const char* name);

// In a static program nothing can have replaced it.
LookUp real_dlsym() {
  void* real = c_library_function("dlsym");
  return real != nullptr ? reinterpret_cast<LookUp>(real) : &dlsym;
}

Function as_function(void* address) { return reinterpret_cast<Function>(address); }

bool is_cudaload(const Module& module) { return module.find("cudaload_init") != nullptr; }

// Whether the address is in a copy of cudaload, whose forwarders would lead back to us.
bool leads_back(void* address) {
  return find_module([address](const Module& module) {
           return module.segment_at(reinterpret_cast<Address>(address)) != nullptr &&
                  is_cudaload(module);
         })
      .has_value();
}

}  // namespace

bool is_exported_by_preloaded(const char* symbol) {
  return find_module([symbol](const Module& module) {
           return module.is_early() && module.find(symbol) != nullptr && !is_cudaload(module);
         })
      .has_value();
}

struct Symbols::State {
  void* library;
  const char* name;
  std::optional<Module> module = module_of(library);
  LookUp look_up = real_dlsym();

  // What the program and the module around cudaload define are the program's own shims, which may
  // call us. A stub or another driver under the library's name has been stepped over.
  [[nodiscard]] bool may_be_hook(const Module& other) const {
    const bool is_library = other.has_record(static_cast<const link_map*>(library));
    const bool is_namesake = other.answers_to(name) && !other.only_looks_like(name);
    return !is_library && !is_namesake && !other.is_program() && !other.is_own() &&
           !platform::is_cudaload(other);
  }

  // The hook that comes first in the symbol order for a name, or null.
  [[nodiscard]] Function exported_hook(const SymbolName& symbol) const {
    void* first = look_up(RTLD_DEFAULT, symbol.text);
    bool behind_program = false;
    for_each_module([&](const Module& other) {
      if (behind_program && other.is_early() && other.find(symbol) != nullptr) {
        first = other.function(symbol);
        behind_program = false;
      }
      const auto* segment = other.segment_at(reinterpret_cast<Address>(first));
      if (segment == nullptr) return;
      behind_program = other.is_program();
      // Loaders such as cuew export variables under the functions' names.
      if (!may_be_hook(other) || (segment->p_flags & PF_X) == 0) first = nullptr;
    });
    // An address that is in no module here is an auditor's.
    return as_function(first);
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
  return found == nullptr || leads_back(found) ? nullptr : as_function(found);
}

bool Symbols::is_cudaload() const {
  return state_->module && platform::is_cudaload(*state_->module);
}

std::vector<Symbol> Symbols::find(support::Span<const char*> symbols) const {
  std::vector<Symbol> found(symbols.size());
  for (std::size_t i = 0; i < found.size(); ++i) found[i].own = own(symbols[i]);
  if (!state_->module) return found;

  const std::vector<SymbolName> names(symbols.begin(), symbols.end());
  std::vector<bool> defined_elsewhere(names.size());
  for_each_module([&](const Module& other) {
    if (!state_->may_be_hook(other)) return;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (other.find(names[i]) != nullptr) defined_elsewhere[i] = true;
    }
  });
  for (std::size_t i = 0; i < found.size(); ++i) {
    Symbol& symbol = found[i];
    // A hook has nothing to pass on to where the library lacks the function.
    if (symbol.own == nullptr) continue;
    void* handed_out = dlsym(state_->library, symbols[i]);
    if (as_function(handed_out) == symbol.own && !defined_elsewhere[i]) continue;
    symbol.hook = state_->exported_hook(names[i]);
    symbol.hook_is_exported = symbol.hook != nullptr && symbol.hook != symbol.own;
    if (!symbol.hook_is_exported) {
      const bool is_hook = as_function(handed_out) != symbol.own && !leads_back(handed_out);
      symbol.hook = is_hook ? as_function(handed_out) : nullptr;
    }
  }
  return found;
}

// RTLD_NEXT, and a hook's own imports, see only the libraries that are global.
void Symbols::show_to_hooks() const {
  if (!state_->module) return;
  const std::string path(state_->module->path());
  const Library again(dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL));
  if (!again && errno == ENOMEM) throw std::bad_alloc();
}

}  // namespace cudaload::platform
