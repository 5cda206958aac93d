// cudaload-run: runs any program with cudaload as its driver. It becomes the program, so the exit
// status, signals and children are the program's own.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstring>
#include <iostream>

#include "run/choice.hpp"
#include "run/environment.hpp"
#include "support/strings.hpp"

namespace cudaload::run {
namespace {

// As `env` has them.
enum ExitStatus { own_failure = 125, cannot_run = 126, not_found = 127 };

void complain(const std::string& sentence) {
  std::cerr << "cudaload-run: " << support::printable(sentence) << '\n';
}

void add_options(CLI::App& app) {
  const auto option = [&app](const char* name, const char* value, const char* variable,
                             const std::string& help) {
    return app
        .add_option_function<std::string>(
            name, [variable](const std::string& text) { set_variable(variable, text); },
            help + " (" + variable + ")")
        ->option_text(value);
  };
  const auto flag = [&app](const char* name, const char* variable, const char* value,
                           const std::string& help) {
    return app.add_flag_callback(
        name, [=] { set_variable(variable, value); }, help + " (" + variable + "=" + value + ")");
  };
  option("-t,--trace", "WHERE", "CUDALOAD_TRACE",
         "Trace calls to stderr, as a summary, to a file, or to a timeline that ends in .json");
  option("--filter", "NAMES", "CUDALOAD_TRACE_FILTER",
         "Trace only some calls, such as 'cuMem*,-cuMemGetInfo' or 'failures'")
      ->join(',');
  option("--fail", "FAULTS", "CUDALOAD_FAIL", "Make calls fail, such as cuMemAlloc@3=OUT_OF_MEMORY")
      ->join(',');
  flag("--leaks", "CUDALOAD_LEAKS", "1", "List what was never released, at exit");
  option("--driver", "PATH", "CUDALOAD_DRIVER", "The driver's file or folder, none or sim");
  option("--nvml", "PATH", "CUDALOAD_NVML", "NVML's file or folder, or none");
  option("--max-version", "VERSION", "CUDALOAD_MAX_VERSION",
         "Act as the driver of an older CUDA, such as 12.2");
  option("--hide", "NAMES", "CUDALOAD_HIDE", "Act as if the driver lacked these entry points")
      ->join(',');
  flag("-v,--verbose", "CUDALOAD_LOG", "1", "Also say which libraries are in use")
      ->excludes(flag("-q,--quiet", "CUDALOAD_LOG", "0", "Do not say why CUDA fails"));
}

int run(int argc, char** argv) {
  CLI::App app("Runs a program with cudaload as its CUDA driver, NVML and video libraries.",
               "cudaload-run");
  app.usage("Usage: cudaload-run [options] [--] program [arguments]");
  app.footer(
      "Exit status: the program's; 125 for a wrong option, 126 if the program cannot be run, 127 "
      "if it is not found.");
  app.option_defaults()->ignore_case();
  app.set_version_flag("--version", CUDALOAD_VERSION);
  app.prefix_command();
  add_options(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : own_failure;
  }

  // The words themselves are passed on, as no parser has touched them.
  const std::vector<std::string> rest = app.remaining();
  char** command = argv + (static_cast<std::size_t>(argc) - rest.size());
  if (!rest.empty() && rest.front() == "--") {
    ++command;
  } else if (!rest.empty() && support::starts_with(rest.front(), "-")) {
    throw std::invalid_argument(support::quoted(rest.front()) + " is not an option. See --help.");
  }
  if (*command == nullptr) throw std::invalid_argument("Name a program to run. See --help.");

  check_settings();
  choose_libraries();
  put_cudaload_first();
  execvp(*command, command);
  const int error = errno;
  complain(support::quoted(*command) + " cannot be run: " + std::strerror(error) + ".");
  return error == ENOENT ? not_found : cannot_run;
}

}  // namespace
}  // namespace cudaload::run

int main(int argc, char** argv) {
  try {
    return cudaload::run::run(argc, argv);
  } catch (const std::exception& error) {
    cudaload::run::complain(error.what());
    return cudaload::run::own_failure;
  }
}
