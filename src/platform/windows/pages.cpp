#include "platform/pages.hpp"

#include "platform/windows/win32.hpp"

namespace cudaload::platform {

void* reserve_pages(std::size_t bytes) {
  return VirtualAlloc(nullptr, bytes, MEM_RESERVE, PAGE_NOACCESS);
}

void release_pages(void* first, std::size_t /*bytes*/) { VirtualFree(first, 0, MEM_RELEASE); }

bool commit_pages(void* first, std::size_t bytes) {
  return VirtualAlloc(first, bytes, MEM_COMMIT, PAGE_READWRITE) != nullptr;
}

void clear_pages(void* first, std::size_t bytes) {
  VirtualFree(first, bytes, MEM_DECOMMIT);
  commit_pages(first, bytes);
}

}  // namespace cudaload::platform
