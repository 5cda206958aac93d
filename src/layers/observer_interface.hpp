// What passes between a copy of cudaload and the library that traces calls, fails them and finds
// leaks. A process has one of that library, and any number of copies, of any release. So entry
// points go by name, and another layout needs another symbol.
#pragma once

namespace cudaload::layers {

/// A call that is on its way down.
struct Passage {
  using Function = void (*)();

  const void* subject;  ///< What `Observer::subject_of` gave for the entry point.
  Function next;        ///< What to call; if it is null, the result is `refusal`.
  int refusal;
  const void* table;
  const void* catalog;
  /// Another function of the same library, or null. A call through it is not observed.
  Function (*find)(const void* table, const void* catalog, const char* symbol);
};

struct Observer {
  /// Null if calls of that symbol are of no interest.
  const void* (*subject_of)(const char* symbol) noexcept;
  /// A function of the entry point's type, which this thread has to call at once.
  Passage::Function (*enter)(const Passage& passage) noexcept;
};

/// The name of the library's one export, which is of this type.
constexpr const char* observer_symbol = "cudaload_observer_1";
using GetObserver = const Observer* (*)();

}  // namespace cudaload::layers
