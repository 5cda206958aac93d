#include "info/print.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "support/strings.hpp"
#include "support/values.hpp"

namespace cudaload::info {
namespace {

using support::version_text;

std::string plain(const Json& value) {
  if (value.is_null()) return "?";
  return value.is_string() ? support::printable(value.get<std::string>()) : value.dump();
}

template <typename... Arguments>
void line(std::ostream& out, std::string_view label, fmt::format_string<Arguments...> format,
          Arguments&&... arguments) {
  out << fmt::format("{:<18}{}\n", label,
                     fmt::format(format, std::forward<Arguments>(arguments)...));
}

// Prints the first few items, so that the whole report fits one screen.
template <typename Print>
void print_some(std::ostream& out, const Json& items, std::size_t limit, Print print) {
  for (std::size_t i = 0; i < std::min(items.size(), limit); ++i) print(items[i]);
  if (items.size() > limit)
    line(out, "", "and {} more; --json lists them all", items.size() - limit);
}

void print_device(std::ostream& out, const Json& device) {
  const Json& bytes = device["memory_bytes"];
  line(out, fmt::format("Device {}", plain(device["index"])), "{}, compute {}.{}, {} MiB, PCI {}",
       plain(device["name"]), plain(device["compute_major"]), plain(device["compute_minor"]),
       plain(bytes.is_null() ? bytes : Json(bytes.get<std::size_t>() >> 20U)),
       plain(device["pci_bus_id"]));
}

void print_verdict(std::ostream& out, const Json& report) {
  const bool simulated = !report["driver"].is_null() && report["driver"]["simulated"];
  const char* warning = simulated ? " (SIMULATED: nothing runs on a GPU)" : "";
  if (report["usable"]) return line(out, "CUDA", "usable{}", warning);
  line(out, "CUDA", "not usable: {}{}", plain(report["reason"]), warning);
  line(out, "Why", "{}", plain(report["message"]));
}

void print_driver(std::ostream& out, const Json& driver, const Json& counts) {
  const Json& release = driver["release"];
  line(out, "Driver", "{}, for CUDA {}{}", plain(driver["path"]), version_text(driver["version"]),
       release.is_null() ? "" : fmt::format(", release {}", plain(release)));
  line(out, "Entry points", "{} native, {} adapted, {} missing, of CUDA {}",
       plain(counts["native"]), plain(counts["adapted"]), plain(counts["missing"]),
       version_text(CUDALOAD_CATALOG_VERSION));
}

std::string listed(const Json& names) {
  std::vector<std::string> all(names.size());
  std::transform(names.begin(), names.end(), all.begin(), plain);
  return fmt::format("{}", fmt::join(all, ", "));
}

void print_floor(std::ostream& out, std::string_view label, const Json& floor) {
  if (floor.is_null()) return line(out, label, "no driver is known to be too old");
  line(out, label, "CUDA {}, for {}", version_text(floor["version"]), listed(floor["set_by"]));
}

void print_video_status(std::ostream& out, std::string_view label, const Json& status) {
  if (!status["usable"]) return line(out, label, "not usable: {}", plain(status["message"]));
  const Json& version = status["driver"]["library_version"];
  line(out, label, "usable: {}{}", plain(status["driver"]["path"]),
       version.is_null() ? "" : ", up to NVENC API " + version_text(version));
}

// Such as "4:2:0 8/10, 4:4:4 8".
std::string chroma_and_bits(const Json::const_iterator& first, const Json::const_iterator& last) {
  std::string text;
  Json previous;
  for (auto format = first; format != last; ++format) {
    const Json& chroma = format->at("chroma");
    text +=
        chroma == previous ? "/" : fmt::format("{}{} ", text.empty() ? "" : ", ", plain(chroma));
    text += plain(format->at("bit_depth"));
    previous = chroma;
  }
  return text;
}

// One row for each codec, with the limits of its first format.
void print_codecs(std::ostream& out, const Json& model) {
  const Json& formats = model["formats"];
  const std::string label = fmt::format("Device {} decodes", plain(model["device"]));
  if (formats.empty()) {
    return line(out, label, "{}", model["error"].is_null() ? "nothing" : plain(model["error"]));
  }
  const auto row = [&](std::string_view head, std::string_view sizes, std::string_view engines,
                       std::string_view rest) {
    line(out, head, "{:<24}{:<9}{}", sizes, engines, rest);
  };
  row(label, "Sizes", "Engines", "Chroma and bits");
  for (auto first = formats.begin(); first != formats.end();) {
    const Json& format = *first;
    const auto last = std::find_if(
        first, formats.end(), [&](const Json& other) { return other["codec"] != format["codec"]; });
    row(fmt::format("  {}", plain(format["codec"])),
        fmt::format("{}x{} to {}x{}", plain(format["min_width"]), plain(format["min_height"]),
                    plain(format["max_width"]), plain(format["max_height"])),
        plain(format["engines"]), chroma_and_bits(first, last));
    first = last;
  }
}

}  // namespace

void print_summary(std::ostream& out, const Json& report) {
  const Json& video = report["video"];
  // The table of codecs takes up to half of the screen.
  const bool has_table = !video["models"].empty() && !video["models"][0]["formats"].empty();
  const std::size_t most_files = has_table ? 1 : 5;
  const std::size_t most_devices = has_table ? 4 : 8;
  print_verdict(out, report);
  if (!report["driver"].is_null())
    print_driver(out, report["driver"], report["entry_point_counts"]);
  Json passed_over = Json::array();
  for (const Json& file : report["tried"]) {
    if (file["reason"] != "ok" && file["message"] != report["message"]) passed_over.push_back(file);
  }
  print_some(out, passed_over, most_files,
             [&](const Json& file) { line(out, "Passed over", "{}", plain(file["message"])); });
  print_some(out, report["devices"], most_devices,
             [&](const Json& device) { print_device(out, device); });
  for (const auto& [key, label] :
       {std::pair("nvml", "NVML"), {"nvrtc", "NVRTC"}, {"nvjitlink", "nvJitLink"}}) {
    const Json& status = report["libraries"][key];
    line(out, label, "{}: {}", status["usable"] ? "usable" : "not usable",
         plain(status["message"]));
  }
  if (!report["usable"]) return;
  print_video_status(out, "Video decode", video["decode"]);
  print_video_status(out, "Video encode", video["encode"]);
  print_some(out, video["models"], 1, [&](const Json& model) { print_codecs(out, model); });
}

void print_entry_points(std::ostream& out, const Json& report) {
  print_verdict(out, report);
  if (report["entry_points"].empty()) out << "No entry point matches the filter.\n";
  for (const Json& entry : report["entry_points"]) {
    out << fmt::format(
        "{:<56}{:<9}{}\n", plain(entry["symbol"]), plain(entry["state"]),
        entry["since"] == 0 ? plain(entry["library"]) : version_text(entry["since"]));
  }
}

void print_needs(std::ostream& out, const Json& needs) {
  line(out, "Symbols", "{}", plain(needs["symbols"]));
  if (needs["symbols"] == 0) {
    out << "The input names no driver function. A program that links cudaload statically has none\n"
           "undefined: list its object files instead.\n";
  } else {
    print_floor(out, "Without adapters", needs["without_adapters"]);
    print_floor(out, "With adapters", needs["with_adapters"]);
  }
  if (!needs["adapted"].empty()) line(out, "Adapted there", "{}", listed(needs["adapted"]));
  if (!needs["unknown"].empty()) line(out, "Unknown", "{}", listed(needs["unknown"]));
}

}  // namespace cudaload::info
