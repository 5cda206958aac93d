// The values of cudaload's environment variables and options.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalogs/catalog.hpp"
#include "report/diagnosis.hpp"

namespace cudaload::loader {

/// Longer values are refused. All the catalogs' names together are a third of it.
constexpr std::size_t max_value_length = 65536;

/// An environment variable's value; "" if it is not set, or if `name` is null.
std::string setting(const char* name);

/// The entry points in a list that is separated by commas, semicolons or white space.
struct NameList {
  std::vector<catalogs::Name> names;
  std::string error;  ///< What is wrong with the list, worded to follow the name of its source.
};
NameList parse_names(std::string_view text, const catalogs::Catalog& first);

/// Which file the caller or the environment asks for.
struct Request {
  enum class Kind { search, none, simulator, path };
  Kind kind = Kind::search;
  std::string value;   ///< The path, or the keyword in lower case.
  std::string source;  ///< Where it came from, for messages.
};
Request parse_request(std::string_view text, std::string source);

/// For each slot of a catalog, whether that value of CUDALOAD_HIDE takes it away. Sets `problem` if
/// the value is senseless.
std::vector<bool> parse_hidden(std::string_view text, const catalogs::Catalog& catalog,
                               report::Diagnosis& problem);

/// The version in a variable; zero if it has none. Sets `problem` if the value is senseless.
int read_cap(const char* variable, report::Diagnosis& problem);

/// Applies CUDALOAD_LOG, the first time.
void configure_log();

}  // namespace cudaload::loader
