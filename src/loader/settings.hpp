// The values of cudaload's environment variables and options.
#pragma once

#include <atomic>
#include <string>
#include <string_view>
#include <vector>

#include "catalogs/catalog.hpp"
#include "loader/library.hpp"
#include "report/diagnosis.hpp"

namespace cudaload::loader {

/// Longer values are refused. All the catalogs' names together are shorter.
constexpr std::size_t max_value_length = 65536;

/// An environment variable's value; "" if it is not set, or if `name` is null.
std::string setting(const char* name);

/// The entry points in a list that is separated by commas, semicolons or white space.
struct NameList {
  std::vector<catalogs::Name> names;
  std::string unlinked;  ///< The first name, if any, of a library that a static program leaves out.
  std::string error;     ///< What is wrong with the list, worded to follow the name of its source.
};
NameList parse_names(std::string_view text, const catalogs::Catalog& first);

/// Which file the caller or the environment asks for.
struct Request {
  enum class Kind { search, none, simulator, path };
  Kind kind = Kind::search;
  std::string value;        ///< The path, or the keyword in lower case.
  std::string source;       ///< Where it came from, for messages.
  int program_version = 0;  ///< The CUDA that the program is built for, if that is known.
  int minimum_version = 0;  ///< The oldest release of the library that it accepts.
};
Request parse_request(std::string_view text, std::string source);

/// What the library's variable asks for.
Request environment_request(const Description& library);

/// For each slot of a catalog, whether that value of CUDALOAD_HIDE takes it away. Sets `problem` if
/// the value is senseless.
std::vector<bool> parse_hidden(std::string_view text, const catalogs::Catalog& catalog,
                               report::Diagnosis& problem);

/// The version in a variable; zero if it has none. Sets `problem` if the value is senseless.
int read_cap(const char* variable, report::Diagnosis& problem);

constexpr int capped(int version, int cap) { return cap != 0 && cap < version ? cap : version; }

/// The CUDA version that the program has most recently said it is written for, or 0.
std::atomic<int>& declared_version();

/// Applies CUDALOAD_LOG, the first time.
void configure_log();

}  // namespace cudaload::loader
