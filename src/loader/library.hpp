// All that the loader knows of a library. src/libraries/ has each one's description.
#pragma once

#include <atomic>
#include <string>

#include "layers/layer.hpp"
#include "locate/attempt.hpp"
#include "locate/fit.hpp"
#include "report/diagnosis.hpp"

namespace cudaload::loader {

struct Binding;
struct Library;
struct Opened;
struct Request;

/// Only `slots`, `file`, `traits`, the two codes and `advice` have to be given.
struct Description {
  dispatch::Slots* slots = nullptr;

  /// The name of its file, as a program that links it records that. With `choose`, a pattern.
  const char* file = nullptr;
  /// Where it is known to live, off the dynamic linker's path.
  platform::Folders (*homes)(const platform::Host& host) = nullptr;
  /// The files that it opens by bare name, and would miss if it is off that path.
  std::vector<std::string> (*companions)(const std::string& release,
                                         const platform::Host& host) = nullptr;
  /// A library that it opens by name, which has to be chosen first. It is looked for beside that
  /// too.
  Library* needs = nullptr;
  /// The driver, for a library that works without it but is chosen to suit it. The choice never
  /// loads the driver for good. If that is simulated, a library with a `simulator_file` is too.
  Library* follows = nullptr;
  locate::Traits traits;
  /// For a library of the toolkit: choose_release(). Such a library needs `follows`.
  report::Diagnosis (*choose)(const Description& library, const Request& request,
                              Opened& opened) = nullptr;
  /// For `choose`: which of its releases suit. If it is null, the first will do.
  locate::Judge judge = nullptr;
  /// For `choose`: gives the library whose output it reads, and has to be as new as; or null.
  Library* (*takes_output_of)() = nullptr;

  /// The variable that names its file or folder, or says `none` or `sim`.
  const char* variable = nullptr;
  /// The variable that caps its version.
  const char* cap_variable = nullptr;
  /// The file that simulates it.
  const char* simulator_file = nullptr;

  /// What its functions return when it is not there, and when it lacks one. A function whose result
  /// is no code returns zero or null.
  int absent_code = 0;
  int missing_code = 0;
  /// A function that answers better than that, or null.
  dispatch::Function (*stand_in)(dispatch::Slot slot, bool is_absent) = nullptr;

  /// The functions that only put a code into words. A program may call them before it asks why.
  support::Span<dispatch::Slot> wording;

  /// From the bottom up, above the hooks and limits that every library has.
  support::Span<layers::Layer> layers;
  /// The oldest version that serves a slot, if it has adapters.
  int (*adapted_since)(dispatch::Slot slot) = nullptr;
  /// Does what `init` does beyond `load`. On failure, sets `result` to the code.
  report::Diagnosis (*initialize)(const dispatch::Table& table, int& result) = nullptr;

  /// What messages call it.
  const char* title = "driver";
  /// What its version is the version of, such as "CUDA".
  const char* interface_name = nullptr;
  /// The reason, and what to say, when there is no file of its name.
  cudaload_reason absent_reason = CUDALOAD_REASON_NO_DRIVER;
  std::string (*advice)(const std::string& file, const platform::Host& host) = nullptr;

  [[nodiscard]] const catalogs::Catalog& catalog() const { return slots->catalog(); }
  [[nodiscard]] bool is_of_toolkit() const { return choose != nullptr; }
  [[nodiscard]] locate::Wanted wanted() const { return {{file, homes}, traits}; }
};

/// Define it from a constant description, so that it works before any constructor has run.
struct Library {
  const Description description;
  /// What calls go by; null before first use.
  std::atomic<const Binding*> binding{nullptr};
};

}  // namespace cudaload::loader
