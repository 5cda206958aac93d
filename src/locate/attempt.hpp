// Opening one file, and judging it.
#pragma once

#include <string>
#include <vector>

#include "locate/candidates.hpp"
#include "locate/vet.hpp"

namespace cudaload::locate {

/// How to tell a library from other files.
struct Traits {
  const catalogs::Catalog* catalog = nullptr;
  support::Span<catalogs::Slot> vital;  ///< The functions without which a file is something else.
  Vet vet = nullptr;
  /// Whether it works only with a kernel module of its own release, or an older one.
  bool follows_kernel = false;
  /// What precedes the release in its file, if anything does.
  const char* release_marker = nullptr;
};

struct Wanted {
  Places places;
  Traits traits;
  bool may_call_hooks = true;  ///< Not before their constructors have run.
};

struct Attempt {
  Candidate file;  ///< Its fault says why it was passed over; the one in use has none.
  bool was_loaded = false;
};

struct Found {
  platform::Library library;  ///< Null if nothing was usable.
  Verdict verdict;
  std::vector<Attempt> attempts;  ///< The one in use, if any, is the last.
  bool needs_companions = false;  ///< Whether bare names would miss the libraries beside it.
};

/// Adds the attempt to `found`, and its library too if that is usable. Returns whether it is.
bool try_file(Attempt attempt, const Wanted& wanted, const platform::Host& host, Found& found);

/// The same for a library that is open.
bool try_library(platform::Library library, Attempt attempt, const Wanted& wanted, Found& found);

/// The same for a stub, if preloaded hooks do the library's work and need only something to link.
/// If they do not, it adds no attempt.
bool try_stub_under_hooks(Attempt stub, const Wanted& wanted, Found& found);

}  // namespace cudaload::locate
