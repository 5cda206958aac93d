#include "platform/rendezvous.hpp"

#include <link.h>

#include <cstring>
#include <string_view>

#include "platform/process.hpp"
#include "platform/target.hpp"
#include "support/bytes.hpp"

extern "C" {
CUDALOAD_INTERNAL __attribute__((used)) cudaload::platform::Mailbox own_cudaload_mailbox{};
}

// An ELF note, whose contents are the distance to the mailbox. It needs no relocation or symbol,
// and outlasts strip and --gc-sections.
asm(R"(
  .pushsection .note.cudaload, "a", %note
  .balign 4
  .long 9, 4, 1
  .asciz "cudaload"
  .balign 4
  .long own_cudaload_mailbox - .
  .popsection
)");

namespace cudaload::platform {
namespace {

Mailbox* mailbox_in(std::string_view notes, std::size_t alignment) {
  constexpr std::string_view owner("cudaload\0", 9);
  const auto aligned = [alignment](std::size_t at) { return (at + alignment - 1) & -alignment; };
  std::size_t at = 0;
  while (const auto note = support::value_at<ElfW(Nhdr)>(notes, at)) {
    const std::size_t name = at + sizeof *note;
    const std::size_t contents = aligned(name + note->n_namesz);
    const auto distance = support::value_at<std::int32_t>(notes, contents);
    if (distance && note->n_type == 1 && notes.substr(name, note->n_namesz) == owner)
      return reinterpret_cast<Mailbox*>(const_cast<char*>(notes.data()) + contents + *distance);
    at = aligned(contents + note->n_descsz);
  }
  return nullptr;
}

struct MailboxVisit {
  bool (*visit)(Mailbox&, void*);
  void* user;
};

int visit_module_mailbox(dl_phdr_info* info, std::size_t /*size*/, void* data) {
  const auto& visitor = *static_cast<MailboxVisit*>(data);
  for (std::size_t i = 0; i < info->dlpi_phnum; ++i) {
    const ElfW(Phdr)& segment = info->dlpi_phdr[i];
    if (segment.p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how ELF gives addresses.
    const auto* start = reinterpret_cast<const char*>(info->dlpi_addr + segment.p_vaddr);
    if (Mailbox* mailbox = mailbox_in({start, segment.p_memsz}, segment.p_align == 8 ? 8 : 4))
      return visitor.visit(*mailbox, visitor.user) ? 1 : 0;
  }
  return 0;
}

bool inherit(Mailbox& heir, void* /*user*/) {
  void* empty = nullptr;
  if (heir.layout == own_cudaload_mailbox.layout)
    heir.shared.compare_exchange_strong(empty, own_cudaload_mailbox.shared);
  return false;
}

// A module that was loaded after the mailboxes were filled may outlast all that have the contents.
__attribute__((destructor)) void hand_over() {
  if (own_cudaload_mailbox.shared != nullptr) visit_mailboxes(inherit, nullptr);
}

}  // namespace

Mailbox& own_mailbox() { return own_cudaload_mailbox; }

// No module is unloaded while dl_iterate_phdr runs.
void visit_mailboxes(bool (*visit)(Mailbox&, void*), void* user) {
  const Uninterrupted uninterrupted;
  MailboxVisit visitor{visit, user};
  dl_iterate_phdr(visit_module_mailbox, &visitor);
}

}  // namespace cudaload::platform
