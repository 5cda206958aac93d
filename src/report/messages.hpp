// The text that the API hands out lasts as long as the process, so there is a limit to it.
#pragma once

#include <string_view>

namespace cudaload::report {

/// What a text is for. When lasting memory has grown large, new ones are refused in this order.
enum class Purpose { failure, explanation, success };

/// A lasting copy of a text, or null if there is no room for a new one. Equal texts share a copy,
/// so asking again costs no memory.
const char* lasting_text(std::string_view text, Purpose purpose);

/// The same, as one printable line.
const char* lasting_message(std::string_view message, Purpose purpose);

/// Whether there is room for anything new of that purpose.
bool has_room(Purpose purpose);

/// Stands for the message of a failure for which there was no room.
extern const char* const message_not_stored;

}  // namespace cudaload::report
