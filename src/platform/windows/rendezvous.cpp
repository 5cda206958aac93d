#include "platform/rendezvous.hpp"

#include <array>
#include <cstring>

#include "platform/windows/win32.hpp"

// It needs windows.h first.
#include <psapi.h>

#ifdef _MSC_VER
#pragma section(".cudald", read, write)
#define CUDALOAD_IN_OWN_SECTION __declspec(allocate(".cudald"))
#else
#define CUDALOAD_IN_OWN_SECTION __attribute__((section(".cudald")))
#endif

namespace cudaload::platform {
namespace {

CUDALOAD_IN_OWN_SECTION Mailbox mailbox_of_this_copy{};

Mailbox* mailbox_in(HMODULE module) {
  auto* base = reinterpret_cast<char*>(module);
  auto* headers = reinterpret_cast<IMAGE_NT_HEADERS*>(
      base + reinterpret_cast<IMAGE_DOS_HEADER*>(base)->e_lfanew);
  const IMAGE_SECTION_HEADER* sections = IMAGE_FIRST_SECTION(headers);
  for (unsigned i = 0; i < headers->FileHeader.NumberOfSections; ++i) {
    if (std::memcmp(sections[i].Name, ".cudald", IMAGE_SIZEOF_SHORT_NAME) == 0)
      return reinterpret_cast<Mailbox*>(base + sections[i].VirtualAddress);
  }
  return nullptr;
}

}  // namespace

Mailbox& own_mailbox() { return mailbox_of_this_copy; }

void visit_mailboxes(bool (*visit)(Mailbox&, void*), void* user) {
  std::array<HMODULE, 2048> modules{};
  DWORD bytes = 0;
  if (K32EnumProcessModules(GetCurrentProcess(), modules.data(), sizeof modules, &bytes) == 0)
    return;
  for (HMODULE listed : modules) {
    // This keeps it loaded, unless it has gone already.
    HMODULE held = nullptr;
    if (listed == nullptr || GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                                                reinterpret_cast<LPCWSTR>(listed), &held) == 0)
      continue;
    Mailbox* mailbox = mailbox_in(held);
    const bool done = mailbox != nullptr && visit(*mailbox, user);
    FreeLibrary(held);
    if (done) return;
  }
}

}  // namespace cudaload::platform
