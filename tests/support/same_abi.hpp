// Whether a row of the catalog is passed as one of NVIDIA's function types is.
#pragma once

#include <type_traits>

namespace test {

template <typename Ours, typename Theirs>
constexpr bool passed_alike() {
  // NOLINTNEXTLINE(bugprone-sizeof-expression, misc-redundant-expression)
  return sizeof(Ours) == sizeof(Theirs) && alignof(Ours) == alignof(Theirs) &&
         std::is_pointer_v<Ours> == std::is_pointer_v<Theirs> &&
         std::is_class_v<Ours> == std::is_class_v<Theirs> &&
         std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs> &&
         (std::is_enum_v<Theirs> || std::is_signed_v<Ours> == std::is_signed_v<Theirs>);
}

template <typename Ours, typename Theirs>
inline constexpr bool same_abi = false;
template <typename OurResult, typename... Ours, typename Result, typename... Theirs>
inline constexpr bool same_abi<OurResult (*)(Ours...), Result (*)(Theirs...)> =
    passed_alike<OurResult, Result>() && (passed_alike<Ours, Theirs>() && ...);

}  // namespace test
