// The functions of an open library, and the hooks that stand before them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/span.hpp"

namespace cudaload::platform {

using Function = void (*)();

struct Symbol {
  Function own = nullptr;   ///< The library's own function; null if it has none.
  Function hook = nullptr;  ///< What a hook has put in its place, if one has.
  /// Whether the hook exports the name, so that calls by name reach it first. If not, it is handed
  /// out by a replacement for `dlsym`.
  bool hook_is_exported = false;
};

struct Functions {
  std::vector<Function> own;   ///< For each name; null if the library has none.
  std::vector<Symbol> hooked;  ///< For each name; empty if none has a hook.
};

/// As the system looks it up, or null.
Function symbol_in(void* library, const char* symbol);

/// Makes a library's calls of its own exports reach those, and not a stand-in's.
void keep_own_calls_inside(void* library);

bool has_preloaded_libraries();

/// Whether one of those exports any of the symbols that are not null.
bool is_exported_by_preloaded(support::Span<const char*> symbols);

class Symbols {
 public:
  /// `library` must stay open. `name` is the file name that programs link it by.
  Symbols(void* library, const char* name);
  ~Symbols();
  Symbols(const Symbols&) = delete;
  Symbols& operator=(const Symbols&) = delete;

  /// The library's own function, past any hook. Null if it has none. Never one of cudaload's.
  [[nodiscard]] Function own(const char* symbol) const;

  /// False if the library's own file is known not to export it.
  [[nodiscard]] bool may_export(const char* symbol) const;

  /// Whether the library is one of cudaload's own shared ones.
  [[nodiscard]] bool is_cudaload() const;

  /// Each of those symbols, with the hook that a program that links the library would call. A
  /// null name has neither.
  [[nodiscard]] Functions find(support::Span<const char*> symbols) const;

  /// The path of a hook that find() steps over, because it looked for one of the library's
  /// functions before that was loaded. Empty if there is none.
  [[nodiscard]] std::string premature_hook() const;

  /// Lets hooks find the library's functions as they do in a program that links it.
  void show_to_hooks() const;

 private:
  struct State;
  std::unique_ptr<const State> state_;
};

}  // namespace cudaload::platform
