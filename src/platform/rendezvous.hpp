// Lets the copies of cudaload in a process find each other. A module that links the static library
// has its own copy and exports nothing of it, so no symbol can do that.
#pragma once

#include <atomic>
#include <cstdint>

namespace cudaload::platform {

/// Each copy has one, in a place that the module's headers lead to. This layout never changes.
struct Mailbox {
  std::atomic<std::uint64_t> layout;  ///< Zero until some copy claims the mailbox for its own kind.
  std::atomic<void*> shared;
};

Mailbox& own_mailbox();

/// Visits the mailbox of each loaded module, in the order of loading, until `visit` returns true.
void visit_mailboxes(bool (*visit)(Mailbox& mailbox, void* user), void* user);

}  // namespace cudaload::platform
