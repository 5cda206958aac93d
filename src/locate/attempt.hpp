// Opening one file, and judging it.
#pragma once

#include <string>
#include <vector>

#include "locate/candidates.hpp"
#include "locate/vet.hpp"

namespace cudaload::locate {

constexpr const char* driver_package = "the driver";

/// How to tell a library from other files.
struct Traits {
  const catalogs::Catalog* catalog = nullptr;  ///< Null for a library that cudaload only opens.
  support::Span<catalogs::Slot> vital;  ///< The functions without which a file is something else.
  Vet vet = nullptr;
  Kernel kernel = Kernel::any;
  /// What precedes the release in its file, if anything does.
  const char* release_marker = nullptr;
  /// Whether its stubs print when called, and so have to be known by that text.
  bool stubs_print = false;
  bool has_stand_in = false;
  /// The file that a version of it opens by bare name and cannot work without, if there is one.
  std::string (*essential)(int version, std::string_view file_name) = nullptr;
  /// What users install it with, for messages.
  const char* package = driver_package;
};

struct Wanted {
  Places places;
  Traits traits;
  bool may_call_hooks = true;  ///< Not before their constructors have run.
};

struct Attempt {
  Candidate file;  ///< Its fault says why it was passed over; the one in use has none.
  bool was_loaded = false;
  const char* package = driver_package;
};

struct Found {
  platform::Library library;  ///< Null if nothing was usable.
  Verdict verdict;
  std::vector<Attempt> attempts;  ///< The one in use, if any, is the last.
  bool needs_companions = false;  ///< Whether bare names would miss the libraries beside it.
  std::string essential;          ///< The path of the file that Traits::essential names.
  std::string remark;             ///< Sentences on why this one, or on what is wrong with it.
};

/// For a library that is in the process. It is mapped, so it works even if an upgrade has since
/// replaced or removed its file.
Attempt attempt_on_loaded(const std::string& path);

/// Adds the attempt to `found`, and its library too if that is usable. Returns whether it is.
bool try_file(Attempt attempt, const Wanted& wanted, const platform::Host& host, Found& found);

/// Closes the library that `found` has just got, and notes why.
void reject(platform::Fault fault, Found& found);

/// As try_file(), for a library that is open.
bool try_library(platform::Library library, Attempt attempt, const Wanted& wanted, Found& found);

/// Whether `found` has an attempt at that path.
bool was_tried(const Candidate& candidate, const Found& found);

/// As try_file(), for a stub, if preloaded hooks do the library's work and need only something to
/// link. If they do not, it adds no attempt.
bool try_stub_under_hooks(Attempt stub, const Wanted& wanted, Found& found);

}  // namespace cudaload::locate
