// Picks the file to use for a library, and opens it.
#pragma once

#include <string>
#include <vector>

#include "locate/candidates.hpp"
#include "locate/vet.hpp"

namespace cudaload::locate {

struct Wanted {
  std::string name;
  Vet vet;
  std::vector<std::string> loaded;  ///< Files of that name that are in the process already.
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

/// The first usable one of the files that are in the process already.
Found search_loaded(const Wanted& wanted);

/// As search_loaded(), and then the host's candidates. One whose release is outdated is taken only
/// if nothing else is usable, so that `cuInit` gets to say what is wrong.
Found search(const Wanted& wanted, const platform::Host& host);

/// Exactly that file, or the file of the wanted name in that folder. A usable file of the same name
/// that is in the process already is a conflict.
Found open_exactly(const std::string& path, const Wanted& wanted, const platform::Host& host);

/// The absolute path of the file that open_exactly() would open.
std::string exact_path(const std::string& path, const std::string& name);

}  // namespace cudaload::locate
