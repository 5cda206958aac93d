#include "trace/files.hpp"

#include <system_error>

#include "platform/process.hpp"
#include "platform/threads.hpp"
#include "support/strings.hpp"
#include "trace/plan.hpp"

namespace cudaload::trace {
namespace {

std::string with_number(std::string path, const std::string& number) {
  const std::size_t name = path.find_last_of("/\\") + 1;
  const std::size_t dot = path.rfind('.');
  return path.insert(dot != std::string::npos && dot > name ? dot : path.size(), "." + number);
}

}  // namespace

std::string expanded(std::string named) {
  for (auto at = named.find('%'); at != std::string::npos; at = named.find('%', at + 1)) {
    if (named[at + 1] == '%') {
      named.erase(at, 1);
    } else if (named[at + 1] == 'p') {
      named.replace(at, 2, std::to_string(platform::process_id()));
    }
  }
  return named;
}

TraceFile open_trace_file(const std::string& path) {
  const std::string process = std::to_string(platform::process_id());
  const std::string named = expanded(path);
  std::string mark = "(run " + plan().run + ")";

  // A process keeps its number when it runs another program, and numbers are used again.
  constexpr int most_tries = 10000;
  std::string candidate = named;
  for (int tries = 1; tries < most_tries; ++tries) {
    if (const auto output = platform::Output::claim(candidate, mark)) return {*output, mark};
    candidate = with_number(named, tries == 1 ? process : process + "-" + std::to_string(tries));
  }
  throw std::system_error(std::make_error_code(std::errc::file_exists));
}

void tell(std::string_view text) noexcept {
  const platform::ErrorNumberRestored restored;
  try {
    platform::Output::standard_error().write(text);
  } catch (const std::exception&) {
    return;  // There is nowhere left to say so.
  }
}

void complain(std::string_view sentence) noexcept {
  const platform::ErrorNumberRestored restored;
  try {
    tell("cudaload: " + support::printable(sentence) + "\n");
  } catch (const std::bad_alloc&) {
    tell("cudaload: There is not enough memory to observe calls.\n");
  }
}

}  // namespace cudaload::trace
