// The catalogs against NVIDIA's headers and libraries, with no help from the generator.
#include <nvJitLink.h>
#include <nvml.h>
#include <nvrtc.h>

#include <regex>
#include <set>

#include "catalogs/nvml_types.hpp"
#include "stand_ins/support.hpp"
#include "support/libraries.hpp"

namespace fs = std::filesystem;
namespace ours = cudaload::catalogs::nvml;

#define SAME_FIELD(Ours, mine, Theirs, theirs)          \
  static_assert(sizeof(ours::Ours) == sizeof(Theirs) && \
                offsetof(ours::Ours, mine) == offsetof(Theirs, theirs))

SAME_FIELD(FirstProcess, bytes, nvmlProcessInfo_v1_t, usedGpuMemory);
SAME_FIELD(Process, gpu_instance, nvmlProcessInfo_v2_t, gpuInstanceId);
SAME_FIELD(Process, compute_instance, nvmlProcessInfo_t, computeInstanceId);
SAME_FIELD(FirstMemory, free, nvmlMemory_t, free);
SAME_FIELD(Memory, reserved, nvmlMemory_v2_t, reserved);
SAME_FIELD(Memory, used, nvmlMemory_v2_t, used);
SAME_FIELD(Temperature, degrees, nvmlTemperature_v1_t, temperature);
SAME_FIELD(UuidQuery, value, nvmlUUID_v1_t, value);
SAME_FIELD(Pci, id, nvmlPciInfo_t, busId);
SAME_FIELD(Pci, bus, nvmlPciInfo_t, bus);
static_assert(ours::version_of<ours::Memory>(2) == nvmlMemory_v2);
static_assert(ours::UuidQuery::as_text == NVML_UUID_TYPE_ASCII &&
              ours::UuidQuery::as_bytes == NVML_UUID_TYPE_BINARY);

namespace {

std::string stand_in(const std::string& name) {
  return (fs::path(test::shared_library()).parent_path() / ("libcudaload_" + name + ".so"))
      .string();
}

std::set<std::string> functions_of(const std::string& library) {
  std::set<std::string> names;
  for (const std::string& line :
       test::lines(test::run_tool(test::symbol_lister, {"-D", "--defined-only", library}).out)) {
    const std::size_t kind = line.find(" T ");
    if (kind != std::string::npos) names.insert(line.substr(kind + 3, line.find('@') - kind - 3));
  }
  return names;
}

// Builds a program that takes each function that the header declares, by its name and from the
// table, as the one type, and links it to the stand-in.
void check_header(const std::string& name, const fs::path& header) {
  CAPTURE(header);
  const test::TemporaryFolder folder;
  const std::string include = "-I" + header.parent_path().string();
  const std::string text =
      test::run_tool(test::cxx_compiler, {"-E", "-P", "-xc", header.string()}).out;
  const std::regex declaration(R"((?:nvmlReturn_t|nvrtcResult|nvJitLinkResult) +(\w+) *\()");
  std::string source =
      "#include <cudaload/" + name + ".h>\nvoid* volatile sink;\nint main(void) {\n";
  int count = 0;
  for (const std::string& line : test::lines(text)) {
    std::smatch match;
    if (line.find('(') == std::string::npos || !std::regex_search(line, match, declaration))
      continue;
    const std::string function = match[1];
    source += "sink = (void*)&" + function;
    source += "; sink = (void*)cudaload_get_" + name;
    source += "_table()->" + function + ";\n";
    ++count;
  }
  CHECK(count > 10);
  test::write_file(folder / "all.c", source + "return 0; }\n");
  const auto built = test::run_tool(
      test::cxx_compiler, {"-xc", "-Wall", "-Werror", "-Wno-deprecated-declarations", include,
                           std::string("-I") + test::source_folder + "/include", folder / "all.c",
                           "-xnone", stand_in(name), test::shared_library(),
                           "-Wl,--allow-shlib-undefined", "-o", folder / "all"});
  CHECK(built.err.empty());
  CHECK(built.status == 0);
}

}  // namespace

TEST_CASE("The stand-ins export every function of NVIDIA's libraries and stubs") {
  const std::vector<std::pair<std::string, std::string>> libraries = {
      {"nvml", test::downloaded("cuda-nvml-dev-13.2.51/lib/stubs/libnvidia-ml.so")},
      {"nvrtc", test::wheel_libraries("nvrtc-11.8") + "/libnvrtc.so.11.2"},
      {"nvrtc", test::wheel_libraries("nvrtc-12.6") + "/libnvrtc.so.12"},
      {"nvrtc", test::wheel_libraries("nvrtc-13.5") + "/libnvrtc.so.13"},
      {"nvjitlink", test::wheel_libraries("nvjitlink-12.9") + "/libnvJitLink.so.12"},
      {"nvjitlink", test::wheel_libraries("nvjitlink-13.5") + "/libnvJitLink.so.13"}};
  for (const auto& [name, real] : libraries) {
    CAPTURE(real);
    const std::set<std::string> exported = functions_of(stand_in(name));
    const std::set<std::string> wanted = functions_of(real);
    CHECK(wanted.size() > 15);
    std::vector<std::string> missing;
    std::set_difference(wanted.begin(), wanted.end(), exported.begin(), exported.end(),
                        std::back_inserter(missing));
    CAPTURE(missing);
    CHECK(missing.empty());
  }
}

TEST_CASE("The core exports no name of the three libraries, and no stand-in holds a core") {
  for (const std::string& name : functions_of(test::shared_library()))
    CHECK(name.find_first_of("n_") != 0);
  for (const char* name : {"nvml", "nvrtc", "nvjitlink"}) {
    CHECK(functions_of(stand_in(name)).count("cudaload_init") == 0);
    CHECK(test::read_file(stand_in(name)).find("CUDALOAD_DRIVER") == std::string::npos);
  }
}

TEST_CASE("Source for every release of the stock headers links, and can use the table") {
  int sets = 0;
  for (const auto& folder : fs::directory_iterator(test::downloaded("nvml-headers"))) {
    check_header("nvml", folder.path() / "nvml.h");
    ++sets;
  }
  CHECK(sets > 15);
  for (const char* release : {"11.8", "12.6", "13.0", "13.5"})
    check_header("nvrtc",
                 test::wheel_libraries(std::string("nvrtc-") + release) + "/../include/nvrtc.h");
  for (const char* release : {"12.0", "12.9", "13.5"})
    check_header("nvjitlink", test::wheel_libraries(std::string("nvjitlink-") + release) +
                                  "/../include/nvJitLink.h");
}

TEST_CASE("A stand-in that is found under NVIDIA's name is not taken for NVIDIA's library") {
  const test::TemporaryFolder folder;
  test::link_file(folder / "first/libnvidia-ml.so.1", stand_in("nvml"));
  test::copy_fake("nvml_535", folder / "second/libnvidia-ml.so.1");
  if (!test::isolated({{"LD_LIBRARY_PATH", folder / "first" + ":" + folder / "second"}})) return;
  CHECK(nvmlInit() == NVML_SUCCESS);
  CHECK_THAT(test::load(CUDALOAD_LIBRARY_NVML).attempts[0].message, test::says("cudaload itself"));
}
