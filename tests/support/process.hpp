// Runs programs. A process loads its driver once, so most tests of the loader need a fresh one.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace test {

using Environment = std::map<std::string, std::string>;

constexpr int skipped_status = 4;

struct Outcome {
  int status;  ///< The exit status, or above 128 after a crash.
  std::string out;
  std::string err;
};

/// Runs a program that this build made, with more variables and without cudaload's own.
Outcome run(const std::filesystem::path& program, const std::vector<std::string>& arguments = {},
            const Environment& environment = {}, const std::string& input = {});

/// Runs one of the build machine's tools, such as the compiler.
Outcome run_tool(const std::string& tool, const std::vector<std::string>& arguments,
                 const std::string& input = {});

/// Use as `if (isolated({{"CUDALOAD_DRIVER", "none"}})) { ... }`. It runs the current test case
/// again in a fresh process with those variables, where this one call is true. Here it is false,
/// and the test fails or is skipped if that process's is, or if that process wrote to stderr.
bool isolated(const Environment& environment = {});

/// Whether isolated() has started this process.
bool is_isolated();

void set_own_program(const char* path);

/// The program of that name in this build's bin folder.
std::filesystem::path program(const std::string& name);

/// The top of the build tree, which may have been moved to another machine.
std::filesystem::path build_folder();

}  // namespace test
