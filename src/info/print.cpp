#include "info/print.hpp"

#include <iomanip>

#include "support/strings.hpp"
#include "support/values.hpp"

namespace cudaload::info {
namespace {

using support::version_text;

std::string plain(const Json& value) {
  if (value.is_null()) return "?";
  return value.is_string() ? support::printable(value.get<std::string>()) : value.dump();
}

std::ostream& line(std::ostream& out, const std::string& label) {
  constexpr int label_width = 18;
  return out << std::left << std::setw(label_width) << label;
}

// Prints the first few items, so that the whole report fits one screen.
template <typename Print>
void print_some(std::ostream& out, const Json& items, std::size_t limit, Print print) {
  for (std::size_t i = 0; i < std::min(items.size(), limit); ++i) print(items[i]);
  if (items.size() > limit) {
    line(out, "") << "and " << items.size() - limit << " more; --json lists them all\n";
  }
}

void print_device(std::ostream& out, const Json& device) {
  const Json& bytes = device["memory_bytes"];
  line(out, "Device " + plain(device["index"]))
      << plain(device["name"]) << ", compute " << plain(device["compute_major"]) << '.'
      << plain(device["compute_minor"]) << ", "
      << plain(bytes.is_null() ? bytes : Json(bytes.get<std::size_t>() >> 20U)) << " MiB, PCI "
      << plain(device["pci_bus_id"]) << '\n';
}

void print_verdict(std::ostream& out, const Json& report) {
  const bool simulated = !report["driver"].is_null() && report["driver"]["simulated"];
  line(out, "CUDA") << (report["usable"] ? "usable" : "not usable: " + plain(report["reason"]))
                    << (simulated ? " (SIMULATED: nothing runs on a GPU)" : "") << '\n';
  if (!report["usable"]) line(out, "Why") << plain(report["message"]) << '\n';
}

void print_names(std::ostream& out, const Json& names) {
  for (const Json& name : names) out << (&name == &names.front() ? "" : ", ") << plain(name);
  out << '\n';
}

void print_floor(std::ostream& out, const std::string& label, const Json& floor) {
  line(out, label) << "CUDA " << version_text(floor["version"]) << ", for ";
  print_names(out, floor["set_by"]);
}

void print_video_status(std::ostream& out, const std::string& label, const Json& status) {
  line(out, label) << (status["usable"] ? "usable: " + plain(status["driver"]["path"])
                                        : "not usable: " + plain(status["message"]))
                   << '\n';
}

// One row for each codec, with the limits of its first format: "HEVC  4:2:0 8/10, 4:4:4 8".
void print_codecs(std::ostream& out, const Json& model) {
  constexpr int sizes_width = 24;
  const Json& formats = model["formats"];
  const std::string label = "Device " + plain(model["device"]) + " decodes";
  if (formats.empty()) {
    line(out, label) << (model["error"].is_null() ? "nothing" : plain(model["error"])) << '\n';
    return;
  }
  line(out, label) << std::setw(sizes_width) << "Sizes"
                   << "Engines  Chroma and bits";
  Json previous = {{"codec", nullptr}};
  for (const Json& format : formats) {
    const bool new_row = format["codec"] != previous["codec"];
    if (new_row) {
      line(out << '\n', "  " + plain(format["codec"]))
          << std::setw(sizes_width)
          << plain(format["min_width"]) + 'x' + plain(format["min_height"]) + " to " +
                 plain(format["max_width"]) + 'x' + plain(format["max_height"])
          << std::setw(9) << plain(format["engines"]);
    }
    if (new_row || format["chroma"] != previous["chroma"]) {
      out << (new_row ? "" : ", ") << plain(format["chroma"]) << ' ';
    } else {
      out << '/';
    }
    out << plain(format["bit_depth"]);
    previous = format;
  }
  out << '\n';
}

}  // namespace

void print_summary(std::ostream& out, const Json& report) {
  const Json& video = report["video"];
  // The table of codecs takes up to half of the screen.
  const bool has_table = !video["models"].empty() && !video["models"][0]["formats"].empty();
  const std::size_t most_files = has_table ? 1 : 5;
  const std::size_t most_devices = has_table ? 4 : 8;
  print_verdict(out, report);
  if (const Json& driver = report["driver"]; !driver.is_null()) {
    line(out, "Driver") << plain(driver["path"]) << '\n';
    line(out, "Driver version") << "CUDA " << version_text(driver["version"])
                                << (driver["release"].is_null()
                                        ? ""
                                        : ", release " + plain(driver["release"]))
                                << '\n';
    const Json& counts = report["entry_point_counts"];
    line(out, "Entry points") << counts["native"] << " native, " << counts["adapted"]
                              << " adapted, " << counts["missing"] << " missing, of CUDA "
                              << version_text(CUDALOAD_CATALOG_VERSION) << '\n';
  }
  Json passed_over = Json::array();
  for (const Json& file : report["tried"]) {
    if (file["reason"] != "ok" && file["message"] != report["message"]) passed_over.push_back(file);
  }
  print_some(out, passed_over, most_files,
             [&](const Json& file) { line(out, "Passed over") << plain(file["message"]) << '\n'; });
  print_some(out, report["devices"], most_devices,
             [&](const Json& device) { print_device(out, device); });
  if (!report["usable"]) return;
  print_video_status(out, "Video decode", video["decode"]);
  print_video_status(out, "Video encode", video["encode"]);
  print_some(out, video["models"], 1, [&](const Json& model) { print_codecs(out, model); });
}

void print_entry_points(std::ostream& out, const Json& report) {
  constexpr int symbol_width = 56;
  constexpr int state_width = 9;
  print_verdict(out, report);
  if (report["entry_points"].empty()) out << "No entry point matches the filter.\n";
  for (const Json& entry : report["entry_points"]) {
    out << std::left << std::setw(symbol_width) << plain(entry["symbol"]) << std::setw(state_width)
        << plain(entry["state"]) << (entry["since"] == 0 ? "video" : version_text(entry["since"]))
        << '\n';
  }
}

void print_needs(std::ostream& out, const Json& needs) {
  line(out, "Symbols") << needs["symbols"] << '\n';
  if (needs["without_adapters"].is_null()) {
    out << "The input names no driver function. A program that links cudaload statically has none\n"
           "undefined: list its object files instead.\n";
  } else {
    print_floor(out, "Without adapters", needs["without_adapters"]);
    print_floor(out, "With adapters", needs["with_adapters"]);
  }
  if (!needs["adapted"].empty()) print_names(line(out, "Adapted there"), needs["adapted"]);
  if (!needs["unknown"].empty()) print_names(line(out, "Unknown"), needs["unknown"]);
}

}  // namespace cudaload::info
