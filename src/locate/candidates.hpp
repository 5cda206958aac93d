// The files that could be a library, in the order that they are tried.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "platform/host.hpp"
#include "platform/library.hpp"

namespace cudaload::locate {

using FileIdentity = decltype(platform::LibraryFile::identity);

struct Candidate {
  std::string path;
  std::string release;  ///< May be empty.
  platform::Fault fault;
  FileIdentity identity{};
  bool on_common_path = false;  ///< Whether a library beside it is found by its bare name.
  std::uint64_t size = 0;
};

/// The file at a path, or nothing if there is none.
std::optional<Candidate> candidate_at(const std::string& path);

/// Whether a sound file is as small as stubs and the simulator are, and has one of the texts.
bool is_small_and_has(const Candidate& file, std::initializer_list<std::string_view> texts);

/// Whether two paths lead to one file.
bool same_file(const std::string& a, const std::string& b);

/// Less the folders that were given as empty or relative.
platform::Host without_working_folder(platform::Host host);

/// What to look for, and where besides the dynamic linker's places.
struct Places {
  std::string name;  ///< Or a pattern. Of its matches in one folder, the newest comes first.
  /// Known homes of the library, which are searched last. May be null.
  platform::Folders (*homes)(const platform::Host& host) = nullptr;
  platform::Folders first{};  ///< Before everything else.
  platform::Folders last{};   ///< Before the homes.
};

/// Yields each file of a name once, and reads no further than it is asked to.
class Candidates {
 public:
  Candidates(const platform::Host& host, Places places);
  /// Those of one folder only.
  Candidates(const platform::Host& host, std::string name, const std::string& folder);

  std::optional<Candidate> next();

  /// Whether next() will give another.
  bool has_more();

 private:
  enum class Kind { folder, linker_folder, file, cache, homes };
  struct Place {
    Kind kind;
    std::string path;
    bool on_common_path;
  };

  void put_first(const platform::Folders& folders, Kind kind);
  void put_files_of(const std::string& folder, bool common);
  void put_with_subfolders(const std::string& folder, bool common, std::size_t from);
  void expand(const Place& place);

  const platform::Host& host_;
  Places places_;
  std::vector<Place> ahead_;  ///< The next is the last.
  std::optional<Candidate> peeked_;
  std::vector<FileIdentity> seen_;
};

/// Which kernel modules a library works with.
enum class Kernel { any, same_or_older, same };

/// Whether the file's release rules it out on this host.
bool is_outdated(const Candidate& candidate, const platform::Host& host,
                 Kernel kernel = Kernel::same_or_older);

/// A sound file whose release equals the kernel module's, or "".
std::string file_matching_kernel(const platform::Host& host, Places places);

}  // namespace cudaload::locate
