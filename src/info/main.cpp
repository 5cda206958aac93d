// cudaload-info: whether CUDA is usable here, and why not.
#include <CLI/CLI.hpp>
#include <iostream>

#include "info/needs.hpp"
#include "info/print.hpp"
#include "info/video.hpp"
#include "support/strings.hpp"

namespace cudaload::info {
namespace {

enum ExitStatus { success = 0, not_usable = 1, bad_usage = 2 };

struct Arguments {
  bool json = false;
  bool no_codecs = false;
  std::string filter;
  std::vector<std::string> needs_files;
  std::string driver;
  std::string encode_api;
};

using Printer = void (*)(std::ostream&, const Json&);

void print(const Arguments& arguments, const Json& report, Printer as_text) {
  if (arguments.json) {
    // A path need not be valid UTF-8.
    std::cout << report.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
  } else {
    as_text(std::cout, report);
  }
  if (!std::cout.flush()) throw std::runtime_error("the output cannot be written");
}

int report_needs(const Arguments& arguments) {
  const Json needs = describe_needs(read_symbols(arguments.needs_files));
  print(arguments, needs, print_needs);
  return needs["unknown"].empty() ? success : not_usable;
}

int report_status(const Arguments& arguments, bool list_entry_points) {
  Options options;
  options.driver = arguments.driver.c_str();
  const Status status = init(0, options);
  Json report = describe_status(status);
  report["devices"] = status ? describe_devices() : Json::array();
  report["video"] =
      describe_video(options, cudaload_parse_version(arguments.encode_api.c_str()),
                     arguments.no_codecs || list_entry_points ? Json::array() : report["devices"]);
  report["libraries"] = describe_libraries(options);
  if (list_entry_points) report["entry_points"] = describe_entry_points(status, arguments.filter);
  print(arguments, report, list_entry_points ? print_entry_points : print_summary);
  return status ? success : not_usable;
}

int run(int argc, char** argv) {
  CLI::App app("Shows whether CUDA is usable on this machine, and why not.", "cudaload-info");
  app.footer("Exit status: 0 usable, 1 not usable (or an unknown symbol), 2 bad usage.");
  app.option_defaults()->ignore_case();
  app.set_version_flag("--version", CUDALOAD_VERSION);
  Arguments arguments;
  app.add_flag("--json", arguments.json, "Print one JSON object");
  app.add_flag("--no-codecs", arguments.no_codecs,
               "Leave out the table of codecs, which is slow and makes a context on the GPU");
  auto* driver = app.add_option("--driver", arguments.driver, "A driver's path, none or sim");
  app.add_option("--encode-api", arguments.encode_api,
                 "Check the encoder against a program built with this version of NVENC's API")
      ->option_text("VERSION")
      ->check([](const std::string& text) {
        return cudaload_parse_version(text.c_str()) != 0 ? "" : "write a version, such as 12.2";
      });
  auto* entry_points =
      app.add_option("--entry-points", arguments.filter,
                     "List entry points: all, those whose name contains FILTER, or those that are "
                     "native, adapted or missing")
          ->expected(0, 1)
          ->option_text("[FILTER]");
  auto* needs =
      app.add_option("--needs", arguments.needs_files,
                     "Print the oldest driver that serves a program. Each FILE is a program, "
                     "library, object file or list of symbols. With none, a list is read "
                     "from standard input")
          ->expected(0, -1)
          ->option_text("[FILE...]")
          ->excludes(entry_points, driver);
  try {
    app.parse(argc, app.ensure_utf8(argv));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : bad_usage;
  }
  return *needs ? report_needs(arguments) : report_status(arguments, !entry_points->empty());
}

}  // namespace
}  // namespace cudaload::info

int main(int argc, char** argv) {
  try {
    return cudaload::info::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "cudaload-info: " << cudaload::support::printable(error.what()) << '\n';
    return cudaload::info::bad_usage;
  }
}
