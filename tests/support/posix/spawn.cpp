#include "support/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

namespace test {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::transform(strings.begin(), strings.end(), pointers.begin(),
                 [](auto& s) { return s.data(); });
  return pointers;
}

}  // namespace

int spawn(const std::vector<std::string>& words, const Environment& added,
          const TemporaryFolder& streams) {
  std::vector<std::string> variables;
  for (char** each = environ; *each != nullptr; ++each) {
    if (is_inherited(*each, added)) variables.emplace_back(*each);
  }
  for (const auto& [name, value] : added) variables.push_back((name + '=').append(value));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int descriptor = 0;
  for (const char* name : {"in", "out", "err"}) {
    posix_spawn_file_actions_addopen(&actions, descriptor++, (streams / name).c_str(),
                                     O_RDWR | O_CREAT, 0600);
  }
  std::vector<std::string> arguments = words;
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0].c_str(), &actions, nullptr,
                                 pointers_to(arguments).data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child) return 127;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace test
