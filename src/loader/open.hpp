// Turns a request into an open library, or into the reason that there is none. This is all the work
// with files and the dynamic linker, and it publishes nothing.
#pragma once

#include "loader/binding.hpp"
#include "loader/settings.hpp"

namespace cudaload::loader {

struct Opened {
  bool may_call_hooks = true;  ///< Set beforehand.
  bool is_glance = false;      ///< Set beforehand: the file is only to be asked for its version.
  report::Diagnosis outcome;
  platform::Host host;
  locate::Found found;
  platform::Functions functions;  ///< For each slot.
  int version = 0;                ///< Under the cap.
  int max_version = 0;
  const Binding* followed = nullptr;  ///< The driver, if the library follows it and it is loaded.
  std::string hide;
  std::vector<bool> hidden;
};

/// `needed` is the binding of the library that this one needs, or null if it needs none.
Opened open(const Description& library, const Request& request, const Binding* needed);

/// If a preloaded hook exports one of the library's functions, opens the file that a load would,
/// and leaves it open. It binds nothing.
void open_for_hooks(const Description& library, const Request& request);

/// Opens what the file in use opens by bare name, so that it finds them.
void load_companions(const Description& library, Opened& opened);

/// A sentence that names the file in use, and says why it was chosen.
std::string describe_choice(const Description& library, const Opened& opened);

/// Logs each file that was passed over, and then the outcome.
void log_search(const Opened& opened);

}  // namespace cudaload::loader
