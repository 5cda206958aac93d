#include "support/processes.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <filesystem>

namespace bench {

std::string built(const std::string& path) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / path;
}

std::optional<Run> spawn(std::vector<std::string> words, const std::string& library_path) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  std::string variable = "LD_LIBRARY_PATH=" + library_path;
  std::array<char*, 2> environment{library_path.empty() ? nullptr : variable.data(), nullptr};
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return std::nullopt;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);

  pid_t child = 0;
  int status = -1;
  const auto start = std::chrono::steady_clock::now();
  if (posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environment.data()) ==
      0) {
    waitpid(child, &status, 0);
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;

  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output(64, '\0');
  const bool read_it = read(ends[0], output.data(), output.size()) >= 0;
  close(ends[0]);
  return status == 0 && read_it ? std::optional<Run>({taken.count(), output}) : std::nullopt;
}

Side whole_process(const std::string& name, const std::vector<std::string>& words,
                   const std::string& path) {
  return {name, [=] { return spawn(words, path).value().seconds; }};
}

Side reported(const std::string& name, const std::string& program, const char* what,
              const std::string& path) {
  const std::vector<std::string> words = {built("bin/" + program), what};
  return {name, [=] { return std::stod(spawn(words, path).value().output); }};
}

}  // namespace bench
