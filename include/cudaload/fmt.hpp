/** @file
 *  Formatters for cudaload's types and `CUresult`, for version 9 or later of the fmt library, which
 *  the program provides. Each value is formatted as a string, and takes a string's specifications.
 *  All of it is thread-safe.
 *
 *      fmt::print("{:<12} {}\n", status.reason(), status);
 *
 *  The optional layers' types are only declared here, so their headers may come before this one,
 *  after it, or not at all.
 */
#pragma once

#include <fmt/format.h>

#include <cudaload/cudaload.hpp>
#include <string>

/// @cond
CUDALOAD_BEGIN_NAMESPACE

class Device;
class Error;
struct DeviceProperties;
struct Dim3;
struct Extent;
enum class Api;
enum class MemoryKind;

namespace sim {
struct Dim3;
struct Finding;
enum class Kind;
}  // namespace sim

namespace video {
struct Format;
struct Size;
enum class Chroma;
enum class Codec;
enum class Integrity;
}  // namespace video

namespace detail {

CUDALOAD_LOCAL inline std::string spell(CUresult result) {
  const char* name = nullptr;
  if (cuGetErrorName(result, &name) == CUDA_SUCCESS) return name;
  return fmt::format("CUresult {}", static_cast<int>(result));
}

// Each switch has no default, so that the compiler names an enumerator that is left out.
#define CUDALOAD_SPELL(enumerator) \
  case Enum::enumerator: return #enumerator;

template <typename Enum>
constexpr const char* spell_presence(Enum value) {
  switch (value) {
    CUDALOAD_SPELL(no)
    CUDALOAD_SPELL(maybe)
    CUDALOAD_SPELL(yes)
  }
  return "unknown";
}

template <typename Enum>
constexpr const char* spell_api(Enum value) {
  switch (value) {
    CUDALOAD_SPELL(driver)
    CUDALOAD_SPELL(runtime)
    CUDALOAD_SPELL(nvrtc)
    CUDALOAD_SPELL(ptx_compiler)
    CUDALOAD_SPELL(jit_link)
    CUDALOAD_SPELL(nvml)
  }
  return "unknown";
}

template <typename Enum>
constexpr const char* spell_memory_kind(Enum value) {
  switch (value) {
    CUDALOAD_SPELL(unknown)
    CUDALOAD_SPELL(host)
    CUDALOAD_SPELL(device)
    CUDALOAD_SPELL(managed)
  }
  return "unknown";
}

template <typename Enum>
constexpr const char* spell_integrity(Enum value) {
  switch (value) {
    CUDALOAD_SPELL(unknown)
    CUDALOAD_SPELL(intact)
    CUDALOAD_SPELL(concealed)
    CUDALOAD_SPELL(damaged)
  }
  return "unknown";
}

#undef CUDALOAD_SPELL

}  // namespace detail
CUDALOAD_END_NAMESPACE

// Formats a type as the string that the expression makes of `value`. The function is a template so
// that the type need not be complete until it is formatted.
#define CUDALOAD_FORMAT(Type, ...)                                                   \
  template <>                                                                        \
  struct fmt::formatter<Type> : fmt::formatter<fmt::string_view> {                   \
    template <typename T, typename Context>                                          \
    auto format(const T& value, Context& context) const -> decltype(context.out()) { \
      return fmt::formatter<fmt::string_view>::format(__VA_ARGS__, context);         \
    }                                                                                \
  };

CUDALOAD_FORMAT(CUresult, cudaload::detail::spell(value))

CUDALOAD_FORMAT(cudaload::Attempt, value.message)
CUDALOAD_FORMAT(cudaload::EntryPoint, value.symbol)
CUDALOAD_FORMAT(cudaload::Library, cudaload::name(value))
CUDALOAD_FORMAT(cudaload::Presence, cudaload::detail::spell_presence(value))
CUDALOAD_FORMAT(cudaload::Probe, value.message)
CUDALOAD_FORMAT(cudaload::Reason, name(value))
CUDALOAD_FORMAT(cudaload::State, name(value))
CUDALOAD_FORMAT(cudaload::LoadStatus, value.message())

CUDALOAD_FORMAT(cudaload::Api, cudaload::detail::spell_api(value))
CUDALOAD_FORMAT(cudaload::Device, value ? fmt::format("cuda:{}", value.get()) : "no device")
CUDALOAD_FORMAT(cudaload::DeviceProperties,
                fmt::format("{}, sm_{}, {} MiB", value.name.c_str(), value.compute_capability,
                            value.total_memory >> 20U))
CUDALOAD_FORMAT(cudaload::Dim3, fmt::format("{} x {} x {}", value.x, value.y, value.z))
CUDALOAD_FORMAT(cudaload::Error, value.what())
CUDALOAD_FORMAT(cudaload::Extent,
                fmt::format("{} x {} x {}", value.width, value.height, value.depth))
CUDALOAD_FORMAT(cudaload::MemoryKind, cudaload::detail::spell_memory_kind(value))

CUDALOAD_FORMAT(cudaload::sim::Dim3, fmt::format("{} x {} x {}", value.x, value.y, value.z))
CUDALOAD_FORMAT(cudaload::sim::Finding, value.message)
CUDALOAD_FORMAT(cudaload::sim::Kind, name(value))

CUDALOAD_FORMAT(cudaload::video::Chroma, name(value))
CUDALOAD_FORMAT(cudaload::video::Codec, name(value))
CUDALOAD_FORMAT(cudaload::video::Format, to_string(value))
CUDALOAD_FORMAT(cudaload::video::Integrity, cudaload::detail::spell_integrity(value))
CUDALOAD_FORMAT(cudaload::video::Size, to_string(value))

#undef CUDALOAD_FORMAT
/// @endcond
