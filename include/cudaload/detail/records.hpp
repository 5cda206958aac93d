// What lets owners end in any order. Each resource has a record, which counts the owner and the
// resources that need it; the last of them destroys it. Records that others may need are listed
// under their handles, because those others are made from raw handles and the current context.
#pragma once

#include <cuda.h>

#include <array>
#include <cstdint>
#include <cudaload/detail/compiler.hpp>
#include <cudaload/detail/lock.hpp>
#include <cudaload/detail/namespace.hpp>

CUDALOAD_BEGIN_NAMESPACE

/** Names a resource that others may need: its handle, and a second one if that is not enough. */
struct ResourceKey {
  const void* handle = nullptr;
  const void* second = nullptr;
};

namespace detail {

struct Record;

struct Registry {
  std::atomic<bool> busy{false};
  std::array<Record*, 251> lists{};

  Record*& list(const ResourceKey& key) noexcept {
    return lists[reinterpret_cast<std::uintptr_t>(key.handle) % lists.size()];
  }
};
CUDALOAD_ONE_COPY inline Registry registry;

struct Record {
  Record() = default;
  Record(const Record&) = delete;
  Record& operator=(const Record&) = delete;
  virtual ~Record() = default;
  virtual CUresult destroy(bool context_alive) noexcept = 0;

  const char* call = "";
  CUcontext context = nullptr;
  unsigned long long context_id = 0;
  bool has_context_id = false;
  Record* context_record = nullptr;
  Record* parent = nullptr;
  std::atomic<bool> was_reset{false};

  // Each Windows DLL has a registry of its own. Its lock guards the members below.
  Registry* home = &registry;
  ResourceKey key;
  Record* next = nullptr;
  std::size_t users = 1;
  bool owned = true;
};

inline void enlist(Record& record, const ResourceKey& key) noexcept {
  if (key.handle == nullptr) return;
  const SpinLock lock(record.home->busy);
  record.key = key;
  record.next = record.home->list(key);
  record.home->list(key) = &record;
}

// The caller holds the lock.
inline void unlist(Record& record) noexcept {
  if (record.key.handle == nullptr) return;
  Record** link = &record.home->list(record.key);
  while (*link != &record) link = &(*link)->next;
  *link = record.next;
  record.key = {};
}

// The caller holds the lock.
inline Record* find_record(const ResourceKey& key) noexcept {
  Record* record = registry.list(key);
  while (record != nullptr &&
         (record->key.handle != key.handle || record->key.second != key.second))
    record = record->next;
  return record;
}

// Counts one more user of the resource. Null if no owner has it.
inline Record* hold(const ResourceKey& key) noexcept {
  if (key.handle == nullptr) return nullptr;
  const SpinLock lock(registry.busy);
  Record* record = find_record(key);
  if (record != nullptr) ++record->users;
  return record;
}

// Counts one user less. True if that was the last.
inline bool let_go(Record& record) noexcept {
  const SpinLock lock(record.home->busy);
  if (--record.users != 0) return false;
  unlist(record);
  return true;
}

inline void disown(Record& record) noexcept {
  const SpinLock lock(record.home->busy);
  record.owned = false;
  unlist(record);
}

inline void note_reset(CUcontext context) noexcept {
  const SpinLock lock(registry.busy);
  while (Record* record = find_record({context})) {
    record->was_reset = true;
    unlist(*record);
  }
}

}  // namespace detail
CUDALOAD_END_NAMESPACE
