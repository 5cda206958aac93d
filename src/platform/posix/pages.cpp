#include "platform/pages.hpp"

#include <sys/mman.h>

namespace cudaload::platform {
namespace {

void* fresh_pages(void* first, std::size_t bytes, int protection) {
  const int flags =
      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (first != nullptr ? MAP_FIXED : 0);
  void* pages = mmap(first, bytes, protection, flags, -1, 0);
  return pages != MAP_FAILED ? pages : nullptr;
}

}  // namespace

void* reserve_pages(std::size_t bytes) { return fresh_pages(nullptr, bytes, PROT_NONE); }

void release_pages(void* first, std::size_t bytes) { munmap(first, bytes); }

bool commit_pages(void* first, std::size_t bytes) {
  return mprotect(first, bytes, PROT_READ | PROT_WRITE) == 0;
}

void clear_pages(void* first, std::size_t bytes) {
  fresh_pages(first, bytes, PROT_READ | PROT_WRITE);
}

}  // namespace cudaload::platform
