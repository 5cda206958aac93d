#include "loader/parsers.hpp"

#include <random>

#include "libraries/generated/every.hpp"
#include "loader/fake_driver.hpp"
#include "support/values.hpp"

using namespace cudaload;
using test::says;

namespace {

std::string respelled(const std::string& text, std::mt19937& random) {
  std::string result(random() % 3, ' ');
  for (const char c : text) {
    result += static_cast<char>(random() % 2 == 0 ? std::toupper(c) : std::tolower(c));
  }
  return result + std::string(random() % 2, '\t');
}

// A cache with an entry for each path, after the table that old versions of glibc put first.
std::string linker_cache(const std::vector<std::string>& paths, std::uint32_t old_entries) {
  const auto number = [](std::size_t value) {
    return fake::bytes_of(static_cast<std::uint32_t>(value));
  };
  std::string cache = "glibc-ld.so.cache1.1" + number(paths.size()) + std::string(24, '\0');
  std::string strings;
  const std::size_t strings_at = cache.size() + paths.size() * 24;
  for (const std::string& path : paths) {
    const std::size_t at = strings_at + strings.size();
    cache += number(0x303) + number(at + path.rfind('/') + 1) + number(at) + std::string(12, '\0');
    strings += path + '\0';
  }
  std::string old;
  if (old_entries > 0) old = std::string("ld.so-1.7.0") + '\0' + number(old_entries);
  old.resize(old.empty() ? 0 : (16 + old_entries * 12 + 7) / 8 * 8);
  return old + cache + strings;
}

}  // namespace

TEST_CASE("Every ordinary spelling of a version gives the same number") {
  std::mt19937 random(1);
  for (int major = 2; major < 20; ++major) {
    for (int minor = 0; minor < 10; ++minor) {
      const int version = major * 1000 + minor * 10;
      const std::string dotted = std::to_string(major) + "." + std::to_string(minor);
      for (const std::string& text :
           {dotted, dotted + ".1", "v" + dotted, std::to_string(version)}) {
        CHECK(support::parse_version(respelled(text, random)) == version);
      }
    }
  }
  CHECK(support::parse_version("12") == 12000);
  for (const char* text : {"", ".", "12.", ".2", "12,2", "12.2.1.1", "-12", "0", "122", "1220",
                           "12.x", "120200", "99999999999999999999", "12 2", "12020.1"}) {
    CAPTURE(text);
    CHECK_FALSE(support::parse_version(text));
  }
}

TEST_CASE("Every ordinary spelling of a list of names gives the same entry points") {
  std::mt19937 random(2);
  const auto any_catalog = [&]() -> auto& {
    return libraries::every[random() % libraries::every.size()]->description.catalog();
  };
  const std::vector<std::string> separators = {",", ", ", " ", ",,", ";", "\r\n"};
  for (int round = 0; round < 300; ++round) {
    const catalogs::Catalog& first = any_catalog();
    std::vector<std::string> symbols(random() % 20);
    std::string text;
    for (std::string& symbol : symbols) {
      const catalogs::Catalog& catalog =
          random() % 4 == 0 ? any_catalog() : catalogs::cuda::catalog;
      symbol = catalog.symbol(static_cast<catalogs::Slot>(random() % catalog.rows.size()));
      text += respelled(symbol, random) + separators[random() % separators.size()];
    }
    std::vector<std::string> parsed;
    for (const auto name : loader::parse_names(text, first).names)
      parsed.emplace_back(name.catalog->symbol(name.slot));
    CHECK(parsed == symbols);
    CHECK_THAT(loader::parse_names(text + "cuNothing", first).error, says("\"cuNothing\""));
  }
}

TEST_CASE("Releases are read from names and version files, and ordered by number") {
  std::mt19937 random(3);
  for (int round = 0; round < 500; ++round) {
    const auto numbers = [&] {
      return std::tuple(400 + random() % 3, random() % 200, random() % 12);
    };
    const auto text = [](auto release) {
      const auto [major, minor, patch] = release;
      return std::to_string(major) + "." + std::to_string(minor) + (patch < 10 ? ".0" : ".") +
             std::to_string(patch);
    };
    const auto a = numbers();
    const auto b = numbers();
    CHECK(locate::compare_releases(text(a), text(b)) ==
          static_cast<int>(a > b) - static_cast<int>(a < b));
    CHECK(locate::release_in_name("/opt/x.so.1/libcuda.so." + text(a)) == text(a));
    for (const char* words : {"NVRM version: NVIDIA UNIX x86_64 Kernel Module  ",
                              "NVRM version: NVIDIA UNIX Open Kernel Module for aarch64  "}) {
      CHECK(platform::parse_kernel_release(words + text(a) + "  Thu Jan 1\nGCC 12.2.0") == text(a));
    }
  }
  for (const char* name :
       {"libcuda.so.1", "libcuda.so.1.1", "libcuda.so", "libcuda.so.580", "x.so.580.1/y"}) {
    CHECK(locate::release_in_name(name).empty());
  }
  CHECK(platform::parse_kernel_release("NVRM version: unknown\nGCC 12.2.0").empty());
}

TEST_CASE("The linker's cache gives every path for a name, in order") {
  const std::vector<std::string> paths = {"/compat/libcuda.so.1", "/lib/libcuda.so",
                                          "/lib/libcuda.so.1"};
  for (const std::uint32_t old_entries : {0U, 2U, 3U}) {
    CHECK(platform::find_in_linker_cache(linker_cache(paths, old_entries), "libcuda.so.1", {}) ==
          std::vector{paths[0], paths[2]});
  }
  if (std::filesystem::exists("/etc/ld.so.cache")) {
    CHECK_FALSE(platform::find_in_linker_cache(test::read_file("/etc/ld.so.cache"), "libc.so.6", {})
                    .empty());
  }
}

TEST_CASE("A library cut off at any length is refused, unless it loads") {
  const std::string whole = test::read_file(test::fake("small_driver"));
  CHECK_FALSE(test::check_elf(whole));
  const test::TemporaryFolder folder;
  std::mt19937 random(4);
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string file = whole.substr(0, random() % whole.size());
    if (round % 2 == 1) file.resize(whole.size());
    if (test::check_elf(file)) {
      ++refused;
      continue;
    }
    test::write_file(folder / "cut.so", file);
    test::close_library(test::open_library(folder / "cut.so"));
  }
  CHECK(refused > 150);
}

TEST_CASE("Damaged input never makes a parser unsound") {
  const std::vector<std::string> seeds = {
      test::read_file(test::fake("small_driver")).substr(0, 2048),
      linker_cache({"/a/libcuda.so.1", "/b/libcuda.so.1"}, 0),
      linker_cache({"/a/libcuda.so.1"}, 3),
      "NVRM version: NVIDIA UNIX x86_64 Kernel Module  580.95.05  Thu\n",
      "libcuda.so.580.95.05",
      "cuInit, cuMemAlloc_v2,cuCtxCreate_v1",
      "12.2.1",
      "12020",
      "none"};
  std::mt19937 random(5);
  for (int round = 0; round < 20000; ++round) {
    std::string bytes = seeds[random() % seeds.size()];
    for (auto changes = random() % 4; changes > 0; --changes) {
      bytes[random() % std::min<std::size_t>(bytes.size(), 200)] = static_cast<char>(random());
    }
    if (random() % 3 == 0) bytes.resize(random() % bytes.size());
    if (const char* parser = test::unsound_parser(bytes)) FAIL(parser << " in round " << round);
  }
  SUCCEED();
}
