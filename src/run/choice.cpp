#include "run/choice.hpp"

#include <cudaload/cudaload.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <stdexcept>
#include <system_error>

#include "run/environment.hpp"
#include "run/libraries.h"
#include "support/strings.hpp"

namespace cudaload::run {
namespace {

struct Wanted {
  const char* variable;
  cudaload_library library;
};

constexpr std::array wanted = {
#define CUDALOAD_WANTED(key, library) Wanted{"CUDALOAD_REAL_" #key, library},
    CUDALOAD_RUN_LIBRARIES(CUDALOAD_WANTED)
#undef CUDALOAD_WANTED
};

// That a library is absent is for the program to find out, unless the user has named one.
bool is_mistake(const cudaload_status& status, cudaload_library library) {
  const bool is_named = (library == CUDALOAD_LIBRARY_CUDA && names_library("CUDALOAD_DRIVER")) ||
                        (library == CUDALOAD_LIBRARY_NVML && names_library("CUDALOAD_NVML"));
  return status.usable == 0 && (status.reason == CUDALOAD_REASON_BAD_SETTING || is_named);
}

// Each library's path and then what is wrong, if anything, each with a zero after it.
std::string search() {
  cudaload_set_log([](const char*, void*) {}, nullptr);
  std::string answer;
  std::string mistake;
  for (const Wanted& each : wanted) {
    cudaload_options options{};
    options.library = each.library;
    const cudaload_status& status = *cudaload_load(0, &options);
    answer += std::string(status.usable != 0 ? status.driver_path : "") + '\0';
    if (mistake.empty() && is_mistake(status, each.library)) mistake = status.message;
  }
  return answer + mistake + '\0';
}

// A library may open files and change how signals are handled, and the program would inherit that.
std::string search_in_child() {
  std::array<int, 2> ends{};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "It cannot search");
  if (child == 0) {
    const std::string answer = search();
    _exit(write(ends[1], answer.data(), answer.size()) < 0 ? 1 : 0);
  }
  close(ends[1]);
  std::string answer;
  std::array<char, 4096> block{};
  for (ssize_t got = 0; (got = read(ends[0], block.data(), block.size())) > 0;)
    answer.append(block.data(), static_cast<std::size_t>(got));
  close(ends[0]);
  waitpid(child, nullptr, 0);
  return answer;
}

}  // namespace

void choose_libraries() {
  const std::string answer = search_in_child();
  if (answer.empty()) {
    throw std::runtime_error(
        "A library crashed as it was loaded. `cudaload-info` shows which driver is in use.");
  }
  constexpr std::string_view zero("\0", 1);
  std::string_view rest = answer;
  for (const Wanted& each : wanted)
    set_variable(each.variable, std::string(support::take_until(rest, zero)));
  if (const std::string mistake(support::take_until(rest, zero)); !mistake.empty())
    throw std::runtime_error(mistake);
}

}  // namespace cudaload::run
