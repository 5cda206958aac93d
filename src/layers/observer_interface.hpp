// What passes between a copy of cudaload and the library that traces calls, fails them and finds
// leaks. A process has one of that library, and any number of copies, of any release. So entry
// points go by name, and another layout needs another symbol.
#pragma once

namespace cudaload::layers {

/// A library, as one copy of cudaload has it.
struct Source {
  using Function = void (*)();

  /// One of its functions, or null. A call through that is not observed.
  Function (*find)(const Source& self, const char* symbol);
};

/// A call that is on its way down.
struct Passage {
  using Function = Source::Function;

  const void* subject;
  const Source* source;
  Function next;  ///< What to call; if it is null, the result is `refusal`.
  int refusal;
};

/// Both are null if an entry point's calls are of no interest.
struct Interest {
  /// Takes the entry point's own parameters, and then the address of a Passage.
  Passage::Function wrapper;
  const void* subject;  ///< For that Passage.
};

/// The name and the type of the library's main export.
constexpr const char* observer_symbol = "cudaload_observer_1";
using Observer = void (*)(const char* symbol, Interest* interest);

/// Its other, which takes nothing. It ends any line that a trace has begun on standard error.
constexpr const char* end_line_symbol = "cudaload_observer_end_line";

}  // namespace cudaload::layers
