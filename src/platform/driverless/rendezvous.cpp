// With no driver there are no resources to share, so each copy of cudaload keeps to itself.
#include "platform/rendezvous.hpp"

namespace cudaload::platform {

Mailbox& own_mailbox() {
  static Mailbox mailbox{};
  return mailbox;
}

void visit_mailboxes(bool (*visit)(Mailbox&, void*), void* user) { visit(own_mailbox(), user); }

}  // namespace cudaload::platform
