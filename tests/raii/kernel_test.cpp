// The types of a kernel's parameters, and the attributes of a launch.
#include <cudaload/sim.hpp>
#include <random>

#include "support.hpp"
#include "support/gpu.hpp"

using namespace cudaload;
using test::download;
using test::ptx;
using test::says;

namespace {

using Scale = void(float*, float, std::size_t);

template <typename Void, typename... Arguments>
constexpr bool launches = false;
template <typename... Arguments>
constexpr bool launches<decltype(void(TypedKernel<Scale>().launch(
                            {1, 1}, std::declval<const Arguments&>()...))),
                        Arguments...> = true;

static_assert(launches<void, DeviceBuffer<float>, int, int>);
static_assert(launches<void, ManagedSpan<float>, double, unsigned>);
static_assert(!launches<void, DeviceBuffer<double>, float, int>);
static_assert(!launches<void, DeviceSpan<const float>, float, int>);
static_assert(!launches<void, DeviceBuffer<float>, float, float>);
static_assert(!launches<void, DeviceBuffer<float>, float>);
static_assert(!launches<void, DeviceBuffer<float>, float, int, int>);

constexpr const char* mangled = "_Z5scalePffy";  // scale(float*, float, unsigned long long)

// It multiplies the first element.
std::string scale_ptx(const std::string& name = "scale") {
  return ptx("// .entry " + name + "(.param .u32 decoy)\n.visible .entry " + name +
             R"((.param .u64 data, /* , */ .param .f32 factor, .param .u64 count) {
    .reg .b64 %data; .reg .f32 %value, %factor;
    ld.param.u64 %data, [data]; ld.param.f32 %factor, [factor];
    ld.f32 %value, [%data]; mul.f32 %value, %value, %factor; st.f32 [%data], %value;
    ret; })");
}

// The grids are empty, so that a check that fails lets nothing reach a GPU.
void check_untyped_launches() {
  const DeviceBuffer<float> a(1);
  const DeviceBuffer<double> wide(1);
  const std::size_t n = 1;
  const Module code = Module::load(scale_ptx());
  const Kernel scale = code.kernel("scale");
  CHECK(scale.launch({0, 1}, a, 2.0F, n));
  CHECK(scale.launch({0, 1}, a.get(), 2.0F, n));
  CHECK_SAYS("float, pointer or 64-bit integer), not (float*, int32, uint64): see number 2",
             scale.launch({0, 1}, a, 2, n));
  CHECK_SAYS("number 2", scale.launch({0, 1}, a, 2.0, n));
  CHECK_SAYS("number 3", scale.launch({0, 1}, a, 2.0F, 1.0));
  CHECK_SAYS("number 3", scale.launch({0, 1}, a, 2.0F, 1));
  CHECK_SAYS("uint64, int32).", scale.launch({0, 1}, a, 2.0F, n, 0));
  CHECK_SAYS("not ().", scale.launch({0, 1}));

  const Module named = Module::load(scale_ptx(mangled));
  CHECK(named.kernel(mangled).launch({0, 1}, a, 2.0F, n));
  CHECK_SAYS("takes (float*, float, uint64), not (double*",
             named.kernel(mangled).launch({0, 1}, wide, 2.0F, n));
}

}  // namespace

SHARED_CASE("A typed kernel converts its arguments") {
  const Module code = Module::load(scale_ptx());
  const auto scale = code.kernel<Scale>("scale");
  const DeviceBuffer<float> a(1);
  write_value(a, 3);
  scale.launch({1, 1}, a, 2, 1);
  scale.launch({1, 1}, a.data(), 0.25, a.size());
  CHECK(read_value(a) == 1.5F);
  CHECK_SAYS("cannot hold argument 3", scale.launch({0, 1}, a, 2, -1));
}

SHARED_CASE("A typed kernel is checked against the code when it is looked up") {
  const Module code = Module::load(scale_ptx());
  CHECK_SAYS("scale takes (", code.kernel<void(float*, int, std::size_t)>("scale"));
  CHECK_SAYS("not (float*, float).", code.kernel<void(float*, float)>("scale"));
  const Kernel raw(code.kernel("scale").get());
  CHECK(TypedKernel<Scale>(raw));
  CHECK_SAYS("number 2", TypedKernel<void(float*, int, std::size_t)>(raw));
}

SHARED_CASE("An untyped launch refuses what is known not to suit") { check_untyped_launches(); }

TEST_CASE("An untyped launch is checked before CUDA 12.4 too") {
  if (test::isolated({{"CUDALOAD_MAX_VERSION", "11.4"}}))
    test::on_simulator(check_untyped_launches);
}

TEST_CASE("An untyped launch is checked before CUDA 12.4 too (GPU)", "[gpu]") {
  if (test::isolated({{"CUDALOAD_MAX_VERSION", "11.4"}})) test::on_gpu(check_untyped_launches);
}

SHARED_CASE("Linked code keeps the types of its PTX") {
  const Linker linker;
  linker.add_ptx(scale_ptx());
  const Module code = linker.load();
  CHECK(code.kernel<Scale>("scale"));
  CHECK_SAYS("number 2", code.kernel<void(float*, int, std::size_t)>("scale"));
}

SIMULATOR_CASE("A binary's kernel has the sizes of the host function that stands for it") {
  sim::define_kernel("scale", [](const sim::Launch&, float*, float, std::size_t) {});
  const Module code = Module::load(std::vector<std::uint32_t>{0xba55ed50, 0x100001, 0, 0});
  CHECK(code.kernel<Scale>("scale"));
  CHECK_SAYS("number 2", code.kernel<void(float*, double, std::size_t)>("scale"));
}

TEST_CASE("Random parameter lists are read from PTX, and damaged images do no harm") {
  struct Kind {
    const char* before;
    const char* after;
    cudaload_parameter suits;
    cudaload_parameter does_not;
  };
  using detail::describe_parameter;
  const std::array<Kind, 5> kinds{{
      {".param .f32 ", "", describe_parameter<float>(), describe_parameter<int>()},
      {".param\t.s32\n", "", describe_parameter<unsigned>(), describe_parameter<float>()},
      {".param .b64 ", "", describe_parameter<double>(), describe_parameter<float>()},
      {".param .u64 .ptr.global .align 8 ", "", describe_parameter<int*>(),
       describe_parameter<std::int64_t>()},
      {".param .align 4 .b8 ", "[12]", describe_parameter<Dim3>(), describe_parameter<int*>()},
  }};
  if (!test::isolated({{"CUDALOAD_HIDE", "cuFuncGetParamInfo"}})) return;
  sim::start();
  const CurrentContext context(Device::at(0));
  const Module code = Module::load(ptx(".visible .entry k() { ret; }"));
  CUfunction function = code.kernel("k");
  std::mt19937 random(11);
  for (int round = 0; round < 300; ++round) {
    std::vector<const Kind*> chosen(1 + random() % 6);
    std::vector<cudaload_parameter> given;
    std::string text = ".entry k(";
    for (const Kind*& kind : chosen) {
      kind = &kinds[random() % kinds.size()];
      text += detail::join(
          {given.empty() ? "" : ", // ) ,\n", kind->before, "p", given.size(), kind->after});
      given.push_back(kind->suits);
    }
    text += ") .maxntid 32, 1, 1 { }";
    CAPTURE(text);
    const cudaload_signature* signature = nullptr;
    REQUIRE(cudaload_kernels_note(code.get(), text.data(), text.size(), nullptr) == 0);
    REQUIRE(cudaload_kernel_signature(&signature, function, code.get(), "k") == 0);
    CHECK(cudaload_kernel_accepts(signature, given.data(), given.size()) == 1);
    CHECK(cudaload_kernel_accepts(signature, given.data(), given.size() - 1) == 0);
    const std::size_t wrong = random() % given.size();
    given[wrong] = chosen[wrong]->does_not;
    CHECK(cudaload_kernel_accepts(signature, given.data(), given.size()) == 0);

    for (const char* magic : {"", "\177ELF", "\x50\xed\x55\xba"}) {
      std::string damaged = magic + text.substr(0, 1 + random() % text.size());
      for (std::size_t i = 4; i < damaged.size(); ++i)
        if (random() % 8 < (*magic != 0 ? 7U : 1U))
          damaged[i] = static_cast<char>(random() % 4 == 0 ? random() % 64 : 0);
      const std::vector<char> exact(damaged.begin(), damaged.end());
      CHECK(cudaload_kernels_note(code.get(), exact.data(), exact.size(), nullptr) == 0);
    }
  }
}

SHARED_CASE("A C array is code of that size, with no zero after it") {
  // NOLINTBEGIN(modernize-avoid-c-arrays)
  constexpr char text[] = ".version 7.0\n.target sm_52\n.address_size 64\n.entry k() { ret; }";
  struct {
    unsigned char code[sizeof text - 1];
    char beyond[32] = "\n.entry broken(.param {";
  } memory;
  // NOLINTEND(modernize-avoid-c-arrays)
  std::memcpy(memory.code, text, sizeof memory.code);
  const Module code = Module::load(memory.code);
  CHECK(code.kernel<void()>("k"));
  CHECK(Linker().add_ptx(memory.code));
}

GPU_CASE("A launch takes a cluster and other attributes") {
  if (Device::current().compute_capability() < 90) test::cannot_run("Clusters need sm_90.");
  const Module code = Module::load(R"(.version 7.8
    .target sm_90
    .address_size 64
    .visible .entry ranks(.param .u64 out) {
      .reg .b64 %out; .reg .b32 %block, %rank;
      ld.param.u64 %out, [out]; mov.u32 %block, %ctaid.x; mov.u32 %rank, %cluster_ctarank;
      mad.wide.u32 %out, %block, 4, %out; st.u32 [%out], %rank; ret; })");
  const auto ranks = code.kernel<void(int*)>("ranks");
  const DeviceBuffer<int> out(4);
  ranks.launch({4, 1, 0, nullptr, 2}, out);
  CHECK(download(out) == std::vector{0, 1, 0, 1});

  std::array<CUlaunchAttribute, 31> attributes{};
  attributes[0].id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
  attributes[0].value.clusterDim = {4, 1, 1};
  LaunchConfig config{4, 1};
  config.attributes = {attributes.data(), 1};
  code.kernel("ranks").launch(config, out);
  CHECK(download(out) == std::vector{0, 1, 2, 3});
  config.attributes = {attributes.data(), attributes.size()};
  CHECK_SAYS("31 attributes", ranks.launch(config, out));
  CHECK_SAYS("clusters of 3 x 1 x 1", ranks.launch({4, 1, 0, nullptr, 3}, out));
}

SIMULATOR_CASE("An error names the line of the program") {
  const auto check = [](int line, const Error& error) {
    CHECK_THAT(error.file(), says("kernel_test.cpp"));
    CHECK(error.line() == line);
  };
  const Module code = Module::load(scale_ptx());
  const DeviceBuffer<float> a(1);
  const LaunchConfig named{1, 1};
  check(__LINE__, ERROR_OF(code.kernel("scale").launch({1, 1})));
  check(__LINE__, ERROR_OF(code.kernel("scale").launch(named)));
  check(__LINE__, ERROR_OF(code.kernel<Scale>("scale").launch(named, a, 1, -1)));
  check(__LINE__, ERROR_OF(code.kernel<void()>("scale")));
  check(__LINE__, ERROR_OF(DeviceBuffer<int>(SIZE_MAX)));
  check(__LINE__, ERROR_OF(a.first(2)));
  check(__LINE__, ERROR_OF(copy(a, std::vector<float>(2))));
  check(__LINE__, ERROR_OF(find_device("7")));
  CUevent kept = nullptr;
  sim::fail("cuEventDestroy", CUDA_ERROR_UNKNOWN);
  kept = Event().get();
  check(__LINE__ - 1, take_error());
  cuEventDestroy(kept);
}
