// CUDA versions and switches, as people write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cudaload::support {

constexpr bool is_version(int version) { return version >= 1000 && version <= 99990; }

/// 12020 as "12.2".
std::string version_text(int version);

/// "12", "12.2", "12.2.1" or "12020", with or without a leading "v".
std::optional<int> parse_version(std::string_view text);

/// "1", "on", "true" or "yes", or their opposites; empty is off.
std::optional<bool> parse_switch(std::string_view text);

}  // namespace cudaload::support
