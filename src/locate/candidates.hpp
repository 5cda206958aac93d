// The files that could be a library, in the order that they are tried.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/host.hpp"
#include "platform/library.hpp"

namespace cudaload::locate {

struct Candidate {
  std::string path;
  std::string release;  ///< From the real file's name; may be empty.
  platform::Fault fault;
  bool on_common_path = false;  ///< Whether a library beside it is found by its bare name.
};

/// The file at a path, or nothing if there is none.
std::optional<Candidate> candidate_at(const std::string& path);

/// Whether two paths lead to one file.
bool same_file(const std::string& a, const std::string& b);

/// Yields each file of a name once, and reads no further than it is asked to.
class Candidates {
 public:
  Candidates(const platform::Host& host, std::string name);

  std::optional<Candidate> next();

 private:
  struct Place {
    std::string path;
    bool on_common_path;
  };

  void add(const std::vector<std::string>& folders);
  void add_the_rest();

  const platform::Host& host_;
  std::string name_;
  std::vector<Place> places_;
  std::size_t position_ = 0;
  bool complete_ = false;
  std::vector<decltype(platform::LibraryFile::identity)> seen_;
};

/// Whether the file's release rules it out on this host.
bool is_outdated(const Candidate& candidate, const platform::Host& host);

/// A sound file of that name whose release equals the kernel module's, or "".
std::string file_matching_kernel(const platform::Host& host, const std::string& name);

}  // namespace cudaload::locate
