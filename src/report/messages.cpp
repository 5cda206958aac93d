#include "report/messages.hpp"

#include "platform/lock.hpp"
#include "support/lasting.hpp"
#include "support/strings.hpp"

namespace cudaload::report {
namespace {

platform::Mutex adding;
support::LastingSet<std::string_view> texts;

}  // namespace

const char* const message_not_stored =
    "This process has had too many different failures to store the details of another. The "
    "reason still holds, and the log has the details.";

bool has_room(Purpose purpose) {
  constexpr std::size_t mebibyte = std::size_t{1} << 20U;
  const std::size_t limit = purpose == Purpose::failure ? mebibyte : 2 * mebibyte;
  return purpose == Purpose::success || support::lasting_bytes_used() < limit;
}

const char* lasting_text(std::string_view text, Purpose purpose) {
  if (text.empty()) return "";
  const platform::Lock lock(adding);
  if (const std::string_view* stored = texts.find(text)) return stored->data();
  if (!has_room(purpose)) return nullptr;
  auto* copy = static_cast<char*>(support::lasting_memory(text.size() + 1));
  copy[text.copy(copy, text.size())] = '\0';
  return texts.add({copy, text.size()}).data();
}

const char* lasting_message(std::string_view message, Purpose purpose) {
  return lasting_text(support::printable(message), purpose);
}

}  // namespace cudaload::report
