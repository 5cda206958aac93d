// Real releases of nvJitLink, under a program that is built for 12.8.
#include <nvJitLink.h>

#include <cudaload/nvrtc.hpp>

#include "stand_ins/support.hpp"

using test::says;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
nvJitLinkResult __nvJitLinkCreate_12_8(nvJitLinkHandle*, std::uint32_t, const char* const*);
nvJitLinkResult __nvJitLinkAddData_12_8(nvJitLinkHandle, nvJitLinkInputType, const void*,
                                        std::size_t, const char*);
nvJitLinkResult __nvJitLinkComplete_12_8(nvJitLinkHandle);
nvJitLinkResult __nvJitLinkGetLinkedCubinSize_12_8(nvJitLinkHandle, std::size_t*);
nvJitLinkResult __nvJitLinkDestroy_12_8(nvJitLinkHandle*);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace {

struct Linked {
  nvJitLinkResult result;
  std::string diagnosis;
  std::size_t size;
};

Linked link_ptx(const std::string& ptx_version) {
  const std::string ptx = ".version " + ptx_version +
                          "\n.target sm_80\n.address_size 64\n.visible .entry f() { ret; }\n";
  nvJitLinkHandle linker = nullptr;
  const char* option = "-arch=sm_80";
  REQUIRE(__nvJitLinkCreate_12_8(&linker, 1, &option) == NVJITLINK_SUCCESS);
  Linked linked{
      __nvJitLinkAddData_12_8(linker, NVJITLINK_INPUT_PTX, ptx.c_str(), ptx.size() + 1, "f"),
      {},
      0};
  if (linked.result == NVJITLINK_SUCCESS) linked.result = __nvJitLinkComplete_12_8(linker);
  if (const char* why = cudaload_explain_in(CUDALOAD_LIBRARY_NVJITLINK, linked.result))
    linked.diagnosis = why;
  if (linked.result == NVJITLINK_SUCCESS) __nvJitLinkGetLinkedCubinSize_12_8(linker, &linked.size);
  __nvJitLinkDestroy_12_8(&linker);
  return linked;
}

}  // namespace

TEST_CASE("An nvJitLink that is too old for the program gives way to a later one on the path") {
  const std::string path =
      test::wheel_libraries("nvjitlink-12.0") + ":" + test::wheel_libraries("nvjitlink-12.9");
  // A program that first asks for the version has not yet shown which it needs.
  for (const bool asks_first : {false, true}) {
    if (!test::isolated({{"LD_LIBRARY_PATH", path}})) continue;
    unsigned major = 0;
    unsigned minor = 0;
    if (asks_first) CHECK(nvJitLinkVersion(&major, &minor) == NVJITLINK_SUCCESS);
    CHECK(link_ptx("8.7").size > 0);
    const cudaload_status& status = test::load(CUDALOAD_LIBRARY_NVJITLINK);
    CHECK(status.library_version == 12090);
    CHECK(status.attempts[0].reason == CUDALOAD_REASON_UNSUITABLE_RELEASE);
  }
}

TEST_CASE("An older nvJitLink alone serves what it can, and otherwise both versions are named") {
  if (!test::isolated({{"CUDALOAD_NVJITLINK", test::wheel_libraries("nvjitlink-12.0")}})) return;
  CHECK(link_ptx("8.0").size > 0);
  const Linked refused = link_ptx("8.7");
  CHECK(refused.result != NVJITLINK_SUCCESS);
  CHECK_THAT(refused.diagnosis, says("built for nvJitLink 12.8") && says("is 12.0"));

  const cudaload_status& status = test::load(CUDALOAD_LIBRARY_NVJITLINK, {}, 12000);
  CHECK_THAT(status.message, says("nvJitLink 12.0") && says("CUDA 12.8"));
  cudaload_entry_point entry{};
  REQUIRE(cudaload_find(&status, "nvJitLinkCreate", 15, &entry) != 0);
  CHECK((entry.symbol == std::string("__nvJitLinkCreate_12_0") &&
         entry.state == CUDALOAD_STATE_NATIVE));
  CHECK(cudaload_symbol("nvJitLinkCreate") != nullptr);
  unsigned major = 0;
  unsigned minor = 9;
  CHECK((nvJitLinkVersion(&major, &minor) == NVJITLINK_SUCCESS && major == 12 && minor == 0));
  std::size_t size = 0;
  CHECK(nvJitLinkGetLinkedLTOIRSize(nullptr, &size) == NVJITLINK_ERROR_OUTDATED_LIBRARY);
}

TEST_CASE("An older nvJitLink refuses intermediate code that is too new, and does not mistake it") {
  if (!test::isolated({{"CUDALOAD_NVJITLINK", test::wheel_libraries("nvjitlink-12.0")},
                       {"CUDALOAD_NVRTC", test::wheel_libraries("nvrtc-12.6")}}))
    return;
  nvrtcProgram program = nullptr;
  const std::array flags = {"-dlto", "-arch=compute_80"};
  REQUIRE(nvrtcCreateProgram(&program, "__global__ void f() {}", "f.cu", 0, nullptr, nullptr) ==
          NVRTC_SUCCESS);
  REQUIRE(nvrtcCompileProgram(program, 2, flags.data()) == NVRTC_SUCCESS);
  const std::string code = cudaload::detail::output_of(program, nvrtcGetLTOIRSize, nvrtcGetLTOIR);
  nvrtcDestroyProgram(&program);
  // That release writes its refusal there too.
  const test::TemporaryFolder folder;
  REQUIRE(std::freopen((folder / "errors").c_str(), "w", stderr) != nullptr);
  nvJitLinkHandle linker = nullptr;
  const std::array options = {"-lto", "-arch=sm_80"};
  REQUIRE(__nvJitLinkCreate_12_8(&linker, 2, options.data()) == NVJITLINK_SUCCESS);
  CHECK((__nvJitLinkAddData_12_8(linker, NVJITLINK_INPUT_LTOIR, code.data(), code.size(), "f") !=
             NVJITLINK_SUCCESS ||
         __nvJitLinkComplete_12_8(linker) != NVJITLINK_SUCCESS));
  __nvJitLinkDestroy_12_8(&linker);
}

TEST_CASE("nvJitLink is as new as the NVRTC that the program will get, or a failure names that") {
  test::Environment environment = {
      {"LD_LIBRARY_PATH",
       test::wheel_libraries("nvjitlink-12.0") + ":" + test::wheel_libraries("nvrtc-12.6")},
      {"PYTHONPATH", test::downloaded("wheels/nvjitlink-12.9")}};
  if (test::isolated(environment))
    CHECK(test::load(CUDALOAD_LIBRARY_NVJITLINK, {}, 12000).library_version == 12090);
  environment["CUDALOAD_NVJITLINK"] = test::wheel_libraries("nvjitlink-12.0");
  if (!test::isolated(environment)) return;
  REQUIRE(test::load(CUDALOAD_LIBRARY_NVRTC, {}, 12000).library_version == 12060);
  const auto create = reinterpret_cast<decltype(&__nvJitLinkCreate_12_8)>(
      cudaload_symbol("__nvJitLinkCreate_12_0"));
  nvJitLinkHandle linker = nullptr;
  const char* option = "-nonsense";
  const nvJitLinkResult result = create(&linker, 1, &option);
  const char* why = cudaload_explain(result);
  REQUIRE(why != nullptr);
  CHECK_THAT(why, says("NVRTC 12.6") && says("is 12.0"));
}

TEST_CASE("nvJitLink 13, which has no names of 12, serves a program for 12.8") {
  if (test::isolated({{"CUDALOAD_NVJITLINK", test::wheel_libraries("nvjitlink-13.5")}}))
    CHECK(link_ptx("8.7").size > 0);
}
