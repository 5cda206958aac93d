#include "support/process.hpp"

#include <sys/wait.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/interfaces/catch_interfaces_capture.hpp>
#include <cstdlib>

#include "support/files.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;

constexpr const char* isolated_variable = "TEST_ISOLATED_CALL";

fs::path& own_program() {
  static fs::path path;
  return path;
}

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

std::string test_specification(const std::string& name) {
  std::string escaped;
  for (const char c : name) {
    if (std::string_view(",[]\\*~\"").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace

Outcome run(const fs::path& program, const std::vector<std::string>& arguments,
            const Environment& environment, const std::string& input) {
  const TemporaryFolder folder;
  write_file(folder / "in", input);
  std::string command =
      "env -u CUDALOAD_DRIVER -u CUDALOAD_MAX_VERSION -u CUDALOAD_HIDE -u CUDALOAD_LOG";
  for (const auto& [name, value] : environment)
    command += " " + shell_word(name) + "=" + shell_word(value);
  command += " " + shell_word(program.string());
  for (const std::string& argument : arguments) command += " " + shell_word(argument);
  command += " <" + shell_word(folder / "in") + " >" + shell_word(folder / "out") + " 2>" +
             shell_word(folder / "err");
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(folder / "out"), read_file(folder / "err")};
}

Outcome run_tool(const std::string& tool, const std::vector<std::string>& arguments,
                 const std::string& input) {
  return run(tool, arguments, {}, input);
}

bool isolated(const Environment& environment) {
  // The fresh process takes the same path through the test case, so counting finds the same call.
  static std::map<std::string, int> calls;
  const std::string name = Catch::getResultCapture().getCurrentTestName();
  const std::string call = std::to_string(++calls[name]);
  if (const char* wanted = std::getenv(isolated_variable)) return wanted == call;

  Environment extended = environment;
  extended[isolated_variable] = call;
  const Outcome outcome = run(own_program(), {test_specification(name)}, extended);
  INFO(outcome.out << outcome.err << "Exit status " << outcome.status);
  if (outcome.status == skipped_status) SKIP(outcome.out);
  const bool asserted = outcome.out.find("All tests passed") != std::string::npos;
  CHECK((outcome.status == 0 && asserted && outcome.err.empty()));
  return false;
}

void set_own_program(const char* path) { own_program() = fs::absolute(path).lexically_normal(); }

fs::path program(const std::string& name) {
  return own_program().parent_path() / (name + own_program().extension().string());
}

fs::path build_folder() { return own_program().parent_path().parent_path(); }

}  // namespace test
