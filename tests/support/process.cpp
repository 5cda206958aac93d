#include "support/process.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/interfaces/catch_interfaces_capture.hpp>
#include <cstdlib>

#include "support/build_facts.hpp"
#include "support/spawn.hpp"
#include "support/strings.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
namespace support = cudaload::support;

constexpr const char* isolated_variable = "TEST_ISOLATED_CALL";

fs::path& own_program() {
  static fs::path path;
  return path;
}

std::string test_specification(const std::string& name) {
  std::string escaped;
  for (const char c : name) {
    if (std::string_view(",[]\\*~\"").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

Outcome run_words(std::vector<std::string> words, const std::vector<std::string>& arguments,
                  const Environment& environment, const std::string& input) {
  words.insert(words.end(), arguments.begin(), arguments.end());
  const TemporaryFolder streams;
  write_file(streams / "in", input);
  const auto text = [&streams](const char* name) {
    std::string read = read_file(streams / name);
    read.erase(std::remove(read.begin(), read.end(), '\r'), read.end());
    return read;
  };
  return {spawn(words, environment, streams), text("out"), text("err")};
}

}  // namespace

bool is_inherited(std::string_view variable, const Environment& added) {
  const std::string name(support::take_until(variable, "="));
  return added.count(name) == 0 &&
         (!support::starts_with(name, "CUDALOAD_") || support::starts_with(name, "CUDALOAD_TEST_"));
}

Outcome run(const fs::path& program, const std::vector<std::string>& arguments,
            const Environment& environment, const std::string& input) {
  const auto prefix = support::split(emulator, " ");
  std::vector<std::string> words(prefix.begin(), prefix.end());
  words.push_back(program.string());
  return run_words(words, arguments, environment, input);
}

Outcome run_tool(const std::string& tool, const std::vector<std::string>& arguments,
                 const std::string& input) {
  return run_words({tool}, arguments, {}, input);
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

bool is_isolated() { return std::getenv(isolated_variable) != nullptr; }

void set_own_program(const char* path) { own_program() = fs::absolute(path).lexically_normal(); }

fs::path program(const std::string& name) {
  return own_program().parent_path() / (name + own_program().extension().string());
}

fs::path build_folder() { return own_program().parent_path().parent_path(); }

}  // namespace test
