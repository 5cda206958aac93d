// <cudaload/nvrtc.hpp> and <cudaload/nvml.hpp>, without a GPU.
#include <cudaload/nvml.hpp>
#include <cudaload/nvrtc.hpp>
#include <cudaload/raii.hpp>
#include <random>

#include "stand_ins/support.hpp"
#include "support/errors.hpp"

using namespace cudaload;
using test::says;

namespace {

bool on_nvrtc(const std::string& release, test::Environment environment = {}) {
  environment["CUDALOAD_NVRTC"] = test::wheel_libraries("nvrtc-" + release);
  return test::isolated(environment);
}

constexpr const char* empty_kernel = "extern \"C\" __global__ void f() {}";

}  // namespace

TEST_CASE("Source compiles with headers and flags, and templates get their lowered names") {
  for (const char* release : {"11.8", "13.5"}) {
    if (!on_nvrtc(release)) continue;
    nvrtc::Options options;
    options.names = {"scale<float>", "&ns::counter"};
    options.headers = {{"factor.h", "constexpr int factor = FACTOR;"}};
    options.flags = {"-DFACTOR=3"};
    const nvrtc::Code code = nvrtc::compile_for(
        "#include \"factor.h\"\nnamespace ns { __device__ int counter; }\n"
        "template <class T> __global__ void scale(T* x) { int unused; x[0] *= factor; }",
        86, options);
    CHECK(code.image.substr(1, 3) == "ELF");
    CHECK(code.lowered("scale<float>") == "_Z5scaleIfEvPT_");
    CHECK(code.lowered("&ns::counter") == "_ZN2ns7counterE");
    CHECK_THAT(code.log, says("unused") && !says(std::string(1, '\0')));
    CHECK_SAYS("scale<int>", code.lowered("scale<int>"));
  }
}

TEST_CASE("A compilation that fails has the log, and the caller's own line") {
  if (!on_nvrtc("12.6")) return;
  nvrtc::Options options;
  options.file_name = "mine.cu";
  const auto error =
      ERROR_OF(nvrtc::compile_for("\n__global__ void f() { nonsense; }", 80, options));
  CHECK((error.api() == Api::nvrtc && error.name() == std::string("NVRTC_ERROR_COMPILATION")));
  CHECK_THAT(error.note(), says("mine.cu(2)") && says("nonsense"));
  CHECK_THAT(error, says("compile_test.cpp"));
  options.flags = {"--nonsense"};
  CHECK_SAYS("--nonsense", nvrtc::compile_for(empty_kernel, 80, options));
  options.flags = {"-dlto"};
  CHECK_SAYS("neither", nvrtc::compile_for(empty_kernel, 80, options));
  CHECK_SAYS("zero byte at 2", nvrtc::compile_for(std::string_view("  \0 x", 5), 80));
  CHECK(nvrtc::compile_for({empty_kernel, std::strlen(empty_kernel) + 1}, 80));
  CHECK_SAYS("no longer compiles for sm_30", nvrtc::compile_for(empty_kernel, 30));
  CHECK_THAT(nvrtc::compile_for(empty_kernel, 120).image, says(".target sm_90"));
}

TEST_CASE("The target that is chosen always loads, and there is one whenever any would") {
  std::mt19937 random(5);
  const std::vector<int> all = {52, 61, 70, 75, 80, 86, 89, 90, 100, 103, 120};
  const auto any_version = [&] {
    return static_cast<int>(11000 + random() % 3 * 1000 + random() % 9 * 10);
  };
  for (int round = 0; round < 3000; ++round) {
    detail::TargetFacts facts{
        all[random() % all.size()], any_version(), any_version(), {}, round % 7 == 0};
    std::copy_if(all.begin(), all.end(), std::back_inserter(facts.architectures),
                 [&](int) { return random() % 2 == 0; });
    std::vector<std::string> loadable;
    for (const int known : facts.architectures) {
      if (known > facts.device) continue;
      if (facts.compiler <= facts.driver) loadable.push_back("compute_" + std::to_string(known));
      if (!facts.needs_ptx && known / 10 == facts.device / 10 &&
          facts.compiler / 1000 <= facts.driver / 1000)
        loadable.push_back("sm_" + std::to_string(known));
    }
    const std::string target = detail::choose_target(facts);
    REQUIRE(std::count(loadable.begin(), loadable.end(), target) == (loadable.empty() ? 0 : 1));
    const std::string exact = "sm_" + std::to_string(facts.device);
    if (std::count(loadable.begin(), loadable.end(), exact) == 1) REQUIRE(target == exact);
  }
}

TEST_CASE("The simulator gets PTX, and a driver that is too old for it is named") {
  if (on_nvrtc("12.6", {{"CUDALOAD_DRIVER", "sim"}})) {
    const CurrentContext context(Device::at(0));
    CHECK_THAT(nvrtc::compile(empty_kernel, Device::at(0)).image, says(".target sm_90"));
    const Module loaded = nvrtc::load(empty_kernel);
    CHECK(loaded.kernel("f"));
  }
  if (on_nvrtc("13.5", {{"CUDALOAD_DRIVER", "sim"}, {"CUDALOAD_MAX_VERSION", "12.4"}}))
    CHECK_THAT(ERROR_OF(nvrtc::compile(empty_kernel, Device::at(0))),
               says("NVRTC 13.5") && says("CUDA 12.4"));
}

TEST_CASE("CUDALOAD_CHECK takes NVML's results, and an absent library's error has the diagnosis") {
  if (test::isolated(test::without_any)) {
    const auto error = ERROR_OF(nvml::Session());
    CHECK(
        (error.api() == Api::nvml && error.name() == std::string("NVML_ERROR_LIBRARY_NOT_FOUND")));
    CHECK_THAT(error, says("CUDALOAD_NVML is \"none\""));
    const auto compiling = ERROR_OF(nvrtc::compile_for(empty_kernel, 80));
    CHECK(compiling.name() == std::string("NVRTC_ERROR_INTERNAL_ERROR"));
    CHECK_THAT(compiling, says("CUDALOAD_NVRTC is \"none\""));
  }
  if (test::isolated({{"CUDALOAD_DRIVER", "sim"}, {"CUDALOAD_SIM_DEVICES", "3"}})) {
    unsigned count = 0;
    {
      const nvml::Session session;
      CUDALOAD_CHECK(nvml::table().nvmlDeviceGetCount(&count));
      CHECK(count == 3);
      CHECK(nvml::device_of(nvml::handle_of(Device::at(2))).value().get() == 2);
      CHECK_SAYS("NVML_ERROR_NOT_FOUND", nvml::handle_of(Device(3)));
    }
    CHECK_SAYS("NVML_ERROR_UNINITIALIZED", CUDALOAD_CHECK(nvmlDeviceGetCount(&count)));
  }
}

TEST_CASE("The program that uses all four libraries exits cleanly with none of them") {
  for (const char* name : {"four_libraries", "four_libraries_static"}) {
    const test::Outcome outcome = test::run(test::program(name), {}, test::without_any);
    CHECK((outcome.status == 0 && outcome.err.empty()));
    CHECK_THAT(outcome.out,
               says("No NVML") && says("No NVRTC") && says("No nvJitLink") && says("No driver"));
  }
}
