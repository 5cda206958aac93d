// The subfolders for particular processors, as `ld.so --help` lists them.
#include <gnu/libc-version.h>
#include <sys/auxv.h>

#include <array>
#include <charconv>

#include "platform/posix/module.hpp"
#include "platform/posix/search_path.hpp"
#include "support/strings.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace cudaload::platform {
namespace {

// The version is written as "2.36".
int glibc_minor_version() {
  std::string_view version = gnu_get_libc_version();
  support::take_until(version, ".");
  int minor = 0;
  std::from_chars(version.data(), version.data() + version.size(), minor);
  return minor;
}

const char* kernel_platform() {
  return reinterpret_cast<const char*>(getauxval(AT_PLATFORM));  // NOLINT(*-no-int-to-ptr)
}

#ifdef __x86_64__

// The level of the x86-64 psABI that glibc finds, under its tunables. It says so from 2.33 on, the
// release that brought glibc-hwcaps, through a function that older ones cannot link.
int isa_level() {
  struct Leaf {
    std::array<unsigned, 4> present, active;
  };
  const auto leaf = reinterpret_cast<const Leaf* (*)(unsigned)>(
      c_library_function("__x86_get_cpuid_feature_leaf"));
  if (leaf == nullptr) return 1;
  const auto has = [leaf](unsigned index, std::size_t in_register, unsigned bits) {
    return (leaf(index)->active[in_register] & bits) == bits;
  };
  constexpr unsigned basic = 0;       // CPUID leaf 1
  constexpr unsigned structured = 1;  // CPUID leaf 7
  constexpr std::size_t ebx = 1;
  constexpr std::size_t ecx = 2;
  if (!has(basic, ecx, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT)) return 1;
  if (!has(basic, ecx, bit_AVX | bit_FMA | bit_F16C | bit_MOVBE) ||
      !has(structured, ebx, bit_AVX2 | bit_BMI | bit_BMI2)) {
    return 2;
  }
  constexpr unsigned avx512 =
      bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | unsigned{bit_AVX512VL};
  return has(structured, ebx, avx512) ? 4 : 3;
}

// glibc calls every Intel processor from Haswell on by that name.
bool is_haswell(int level) {
  std::array<unsigned, 4> r{};
  const bool asked = __get_cpuid(0, r.data(), &r[1], &r[2], &r[3]) != 0;
  if (!asked || r[1] != signature_INTEL_ebx) return false;
  if (glibc_minor_version() >= 33) return level >= 3;
  return __get_cpuid_count(7, 0, r.data(), &r[1], &r[2], &r[3]) != 0 && (r[1] & bit_AVX2) != 0;
}

void add_processor(Subfolders& subfolders) {
  const int level = isa_level();
  for (int each = level; each >= 2; --each) {
    subfolders.levels.push_back("x86-64-v" + std::to_string(each));
  }
  if (subfolders.legacy.empty()) return;
  if (is_haswell(level)) subfolders.legacy.back() = "haswell";
  // On this architecture glibc answers with flags of its own.
  constexpr unsigned long avx512_1 = 4;
  if ((getauxval(AT_HWCAP) & avx512_1) != 0) subfolders.legacy.emplace_back("avx512_1");
  subfolders.legacy.emplace_back("x86_64");
}

#else

void add_processor([[maybe_unused]] Subfolders& subfolders) {
#ifdef HWCAP_ATOMICS
  if (!subfolders.legacy.empty() && (getauxval(AT_HWCAP) & HWCAP_ATOMICS) != 0) {
    subfolders.legacy.emplace_back("atomics");
  }
#endif
}

#endif

}  // namespace

Subfolders read_subfolders() {
  Subfolders subfolders;
  if (glibc_minor_version() < 37 && kernel_platform() != nullptr) {
    subfolders.legacy = {"tls", kernel_platform()};
  }
  add_processor(subfolders);
  return subfolders;
}

}  // namespace cudaload::platform
