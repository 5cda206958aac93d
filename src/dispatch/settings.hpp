// The values of cudaload's environment variables and options.
#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/entries.hpp"
#include "report/diagnosis.hpp"

namespace cudaload::dispatch {

/// Longer values are refused. All the catalog's names together are a third of it.
constexpr std::size_t max_value_length = 65536;

/// The entry points in a list that is separated by commas, semicolons or white space.
struct NameList {
  std::vector<entries::Name> names;
  std::string error;  ///< What is wrong with the list, worded to follow the name of its source.
};
NameList parse_names(std::string_view text);

/// Which driver the caller or the environment asks for.
struct Request {
  enum class Kind { search, none, simulator, path };
  Kind kind = Kind::search;
  std::string value;   ///< The path, or the keyword in lower case.
  std::string source;  ///< Where it came from, for messages.
};
Request parse_request(std::string_view text, std::string source);

/// How to make the driver look older or incomplete.
struct Limits {
  int max_version = 0;  ///< Zero for no limit.
  std::bitset<entries::slot_count> hidden;
};

/// From the values of CUDALOAD_MAX_VERSION and CUDALOAD_HIDE. Sets `problem` if one is senseless.
Limits parse_limits(std::string_view max_version, std::string_view hide_list,
                    report::Diagnosis& problem);

}  // namespace cudaload::dispatch
