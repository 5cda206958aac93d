// Classes, enumerations and handles as a kernel's arguments. The grids are empty, so nothing runs.
#include <complex>

#include "support.hpp"

using namespace cudaload;

namespace {

template <typename Parameter, typename Given>
constexpr bool converts = std::is_convertible_v<const Given&, detail::Argument<Parameter>>;

template <typename T, std::size_t Count>
using Several = std::array<T, Count>;
template <typename T>
struct Number {
  T value;
  operator T() const { return value; }
};
struct Base {
  float x;
};
struct Wider : Base {
  float y;
};
struct Alike : Base {};
struct Mixed {
  float weight;
  int index;
};
struct Half {
  explicit Half(std::uint16_t value) : bits(value) {}
  operator float() const { return bits; }
  operator int() const { return bits; }
  std::uint16_t bits;
};
struct Declared;
enum Long : long long { fitting = 5, huge = 1LL << 32U };

static_assert(!converts<Base*, DeviceBuffer<Wider>> && converts<const Base*, DeviceBuffer<Alike>>);
static_assert(converts<void*, DeviceBuffer<Wider>> && converts<Base*, Wider*>);
static_assert(!converts<int, Number<float>> && converts<float, Number<int>>);
static_assert(!converts<int, Half> && converts<float, Half>);
static_assert(!converts<bool, Number<int*>> && !converts<bool, DeviceBuffer<int>>);
static_assert(!converts<float, TextureView> && !converts<double, Texture> &&
              !converts<int, Surface>);
static_assert(converts<std::uint64_t, Texture> && converts<TextureView, Texture>);

Module with_kernel(const std::string& name, const std::string& type) {
  return Module::load(test::ptx(".visible .entry " + name + "(.param " + type + ") { ret; }"));
}

// Whether both forms take it for the parameter that is mangled as `mangled`.
template <typename Given>
bool suits(const std::string& mangled, const std::string& type = ".u64 a",
           const Given& given = {}) {
  const std::string name = "_Z1k" + mangled;
  const Module code = with_kernel(name, type);
  const Kernel kernel = code.kernel(name);
  const bool typed = !test::error_if_any([&] { TypedKernel<void(Given)>{kernel}; });
  CHECK(typed == !test::error_if_any([&] { kernel.launch({0, 1}, given); }));
  return typed;
}

}  // namespace

SHARED_CASE("A pointer to a class suits only the numbers that the class can be made of") {
  CHECK(suits<std::complex<float>*>("Pf"));
  CHECK(suits<Several<float, 3>*>("Pf"));
  CHECK(suits<Mixed*>("Pf"));
  CHECK(suits<Declared*>("Pf"));
  CHECK(suits<Half*>("Pt"));
  CHECK(suits<Several<std::uint8_t, 4>*>("Pj"));
  CHECK(suits<float*>("Ph"));
  CHECK_FALSE(suits<std::complex<double>*>("Pf"));
  CHECK_FALSE(suits<Half*>("Pf"));
  CHECK_FALSE(suits<Several<int, 2>*>("Pf"));
  CHECK_FALSE(suits<Mixed*>("Pd"));
  const Module code = with_kernel("_Z1kPf", ".u64 a");
  CHECK_SAYS("takes (float*), not ({2 x double}*)",
             code.kernel("_Z1kPf").launch({0, 1}, DeviceBuffer<std::complex<double>>(1)));
}

SHARED_CASE("CUDA's vectors and halves are known by their names") {
  CHECK(suits<float*>("P6float4"));
  CHECK(suits<Several<float, 4>*>("P6float4"));
  CHECK(suits<std::complex<double>*>("P7double2"));
  CHECK(suits<std::uint32_t*>("P6uchar4"));
  CHECK(suits<std::uint16_t*>("P6__half"));
  CHECK(suits<Half*>("P7__half2"));
  CHECK(suits<Several<unsigned, 2>>("4int2", ".align 8 .b8 a[8]"));
  CHECK_FALSE(suits<double*>("P6float4"));
  CHECK_FALSE(suits<Several<float, 3>*>("P6float4"));
  CHECK_FALSE(suits<float*>("P11double4_32a"));
  CHECK_FALSE(suits<float*>("P6__half"));
  CHECK_FALSE(suits<float*>("P14__nv_bfloat162"));
  CHECK_FALSE(suits<double>("6float2", ".align 8 .b8 a[8]"));
}

SHARED_CASE("A class stands for a built-in type only if it wraps one") {
  CHECK(suits<Base>("f", ".f32 a"));
  CHECK(suits<Number<float*>>("Pf"));
  CHECK_FALSE(suits<Several<short, 2>>("f", ".f32 a"));
  CHECK_FALSE(suits<Several<short, 2>>("i", ".u32 a"));
  CHECK_FALSE(suits<Number<int>>("f", ".f32 a"));
  CHECK_FALSE(suits<Base>("i", ".u32 a"));
  CHECK_FALSE(suits<Mixed>("Pf"));
}

SHARED_CASE("A typed launch refuses a number that its parameter cannot hold, in any form") {
  const Module integers = with_kernel("k", ".u32 a");
  const auto whole = integers.kernel<void(int)>("k");
  CHECK(whole.launch({0, 1}, fitting));
  CHECK(whole.launch({0, 1}, Number<long long>{-5}));
  CHECK_SAYS("cannot hold", whole.launch({0, 1}, huge));
  CHECK_SAYS("cannot hold", whole.launch({0, 1}, std::integral_constant<long long, huge>()));
  CHECK_SAYS("cannot hold", whole.launch({0, 1}, Number<unsigned>{UINT_MAX}));
  const Module floats = with_kernel("k", ".f32 a");
  const auto real = floats.kernel<void(float)>("k");
  CHECK(real.launch({0, 1}, 0.1));
  CHECK(real.launch({0, 1}, -std::numeric_limits<double>::infinity()));
  CHECK(real.launch({0, 1}, std::numeric_limits<double>::quiet_NaN()));
  CHECK_SAYS("cannot hold", real.launch({0, 1}, 1e300));
  CHECK_SAYS("cannot hold", real.launch({0, 1}, Number<double>{-1e300}));
}
