#include "runtime/resources.hpp"

#include "runtime/disposal.hpp"
#include "runtime/driver.hpp"
#include "runtime/errors.hpp"

namespace cudaload::runtime {
namespace {

cudaload_resource* new_resource(const cudaload_resource_info& info) {
  void* memory = std::malloc(sizeof(cudaload_resource));
  if (memory == nullptr) return nullptr;
  auto* resource = new (memory) cudaload_resource;
  resource->info = info;
  return resource;
}

void delete_resource(cudaload_resource* resource) {
  resource->~cudaload_resource();
  std::free(resource);
}

bool enlist(cudaload_resource& resource, const Key& key) {
  if (key.first == 0) return true;
  State& shared = state();
  const platform::Lock lock(shared.mutex);
  try {
    resource.place = shared.listing.emplace(key, &resource);
    resource.listed = true;
  } catch (const std::bad_alloc&) {
    return false;
  }
  return true;
}

// The caller holds the mutex.
void unlist(cudaload_resource& resource) {
  if (std::exchange(resource.listed, false)) state().listing.erase(resource.place);
}

// Counts one user less. True if that was the last.
bool let_go(cudaload_resource& resource, bool as_owner) {
  const platform::Lock lock(state().mutex);
  // The file's name is in the owner's module, which may be unloaded from now on.
  if (as_owner) resource.info.file = "";
  if (--resource.users != 0) return false;
  unlist(resource);
  return true;
}

void postpone(cudaload_resource& resource) {
  State& shared = state();
  const platform::Lock lock(shared.mutex);
  if (!std::exchange(resource.was_postponed, true))
    resource.postponed_by = std::this_thread::get_id();
  resource.next_postponed = shared.postponed;
  shared.postponed = &resource;
}

bool is_context(const cudaload_resource& resource) {
  return resource.info.kind == CUDALOAD_KIND_CONTEXT ||
         resource.info.kind == CUDALOAD_KIND_PRIMARY_CONTEXT;
}

void let_needs_go(cudaload_resource* resource, cudaload_failure& failure) {
  drop(resource->witness, failure);
  drop(resource->parent, failure);
  drop(resource->context, failure);
  delete_resource(resource);
}

void finish(cudaload_resource* resource, cudaload_failure& failure) {
  if (is_context(*resource)) drop(std::exchange(resource->witness, nullptr), failure);
  if (resource->owned && !dispose(*resource, failure)) return postpone(*resource);
  let_needs_go(resource, failure);
}

void end_use(cudaload_resource* resource, bool as_owner, cudaload_failure& failure) {
  if (resource->info.kind != CUDALOAD_KIND_PEER_ACCESS) {
    if (let_go(*resource, as_owner)) finish(resource, failure);
    return;
  }
  {
    // Access that is about to be disabled must not pass for enabled by other code.
    const platform::Lock lock(state().gate);
    if (!let_go(*resource, as_owner)) return;
    if (resource->owned) dispose(*resource, failure);
  }
  let_needs_go(resource, failure);
}

// Whatever is dropped here is either the last use of a witness that is gone, or not the last use.
void drop_witness(cudaload_resource* witness) {
  cudaload_failure ignored{};
  drop(witness, ignored);
}

// The caller has a use of the witness, so the listing's is not the last.
void set_kept(cudaload_resource& witness, bool kept) {
  const platform::Lock lock(state().mutex);
  if (std::exchange(witness.is_kept, kept) != kept) kept ? ++witness.users : --witness.users;
}

// The resources of a context share a witness, and freeing it would wait for the device. So the
// context's owner keeps it between them or, if there is none, the listing does until it is gone.
void find_witness(cudaload_resource& resource) {
  const Key key = key_of(resource.info.context, as_handle(1));
  cudaload_resource* witness = hold(key);
  if (witness != nullptr && witness_is_gone(*witness)) {
    set_kept(*witness, false);
    drop_witness(std::exchange(witness, nullptr));
  }
  if (witness == nullptr) {
    cudaload_resource_info info{};
    info.context = resource.info.context;
    witness = new_resource(info);
    if (witness == nullptr) return;
    if (!allocate_witness(*witness)) return delete_resource(witness);
    enlist(*witness, key);
  }
  resource.witness = witness;
  set_kept(*witness, resource.context == nullptr);
  if (resource.context == nullptr) return;
  {
    const platform::Lock lock(state().mutex);
    ++witness->users;
    std::swap(witness, resource.context->witness);
  }
  drop_witness(witness);
}

// A capture's pooled memory is listed under this. No resource has such a handle.
Key key_of_capture(unsigned long long id) { return {3, static_cast<std::uintptr_t>(id)}; }

bool any_capture_has_memory() {
  const platform::Lock lock(state().mutex);
  const auto first = state().listing.lower_bound(key_of_capture(0));
  return first != state().listing.end() && first->first.first == key_of_capture(0).first;
}

}  // namespace

cudaload_resource* hold(const Key& key) noexcept {
  if (key.first == 0) return nullptr;
  const platform::Lock lock(state().mutex);
  cudaload_resource* resource = find_resource(key);
  if (resource != nullptr) ++resource->users;
  return resource;
}

void drop(cudaload_resource* resource, cudaload_failure& failure) noexcept {
  if (resource != nullptr) end_use(resource, false, failure);
}

cudaload_resource* make_resource(const cudaload_resource_info& info,
                                 cudaload_failure& failure) noexcept {
  void* context = info.in_context != 0 ? info.context : nullptr;
  const bool placed = info.in_context == 0 || context != nullptr ||
                      note(failure, driver(cuCtxGetCurrent)(&context), "cuCtxGetCurrent");
  cudaload_resource* resource = placed ? new_resource(info) : nullptr;
  if (resource != nullptr) {
    resource->info.context = context;
    resource->context = hold(key_of(context));
    resource->parent = hold(key_of(info.parent[0], info.parent[1]));
    if (context != nullptr && !note_context_id(*resource)) find_witness(*resource);
    if (info.kind == CUDALOAD_KIND_POOLED_MEMORY) note_capture(*resource);
    const Key key = resource->from_capture ? key_of_capture(resource->capture_id)
                                           : key_of(info.key[0], info.key[1]);
    if (enlist(*resource, key)) return resource;
  }
  note(failure, CUDA_ERROR_OUT_OF_MEMORY, "malloc");
  if (resource != nullptr) {
    finish(resource, failure);
  } else {
    cudaload_resource unlisted;
    unlisted.info = info;
    unlisted.info.context = nullptr;
    dispose(unlisted, failure);
  }
  return nullptr;
}

cudaload_resource* enable_peer(cudaload_resource_info& info, cudaload_failure& failure) noexcept {
  const platform::Lock lock(state().gate);
  const int result = driver(cuCtxEnablePeerAccess)(info.handle, 0);
  if (result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) {
    // It keeps alive the resource that enabled the access, if one did.
    cudaload_resource_info borrower = info;
    info.number = borrower.number = 0;
    borrower.key[0] = nullptr;
    borrower.parent[0] = nullptr;
    cudaload_resource* resource = make_resource(borrower, failure);
    if (resource != nullptr) resource->parent = hold(key_of(info.key[0], info.key[1]));
    return resource;
  }
  return note(failure, result, "cuCtxEnablePeerAccess") ? make_resource(info, failure) : nullptr;
}

void close_resource(cudaload_resource& resource, cudaload_failure* failure) noexcept {
  const char* file = resource.info.file;
  const int line = resource.info.line;
  cudaload_failure unreported{};
  catch_up();
  end_use(&resource, true, failure != nullptr ? *failure : unreported);
  keep(unreported, file, line);
}

void disown(cudaload_resource& resource) noexcept {
  {
    const platform::Lock lock(state().mutex);
    resource.owned = false;
    unlist(resource);
  }
  if (resource.info.end != nullptr) resource.info.end(resource.info.data, CUDALOAD_ENDING_FORGET);
}

void set_stream(cudaload_resource& resource, void* stream) noexcept {
  resource.info.handle = stream;
  cudaload_failure failure{};
  drop(std::exchange(resource.parent, hold(key_of(stream))), failure);
  keep(failure, resource.info.file, resource.info.line);
}

void note_reset(void* context) noexcept {
  const platform::Lock lock(state().mutex);
  while (cudaload_resource* resource = find_resource(key_of(context))) {
    resource->was_reset = true;
    unlist(*resource);
  }
}

std::size_t disown_captured(void* stream) noexcept {
  if (!any_capture_has_memory()) return 0;
  const std::optional id = active_capture(stream);
  if (!id) return 0;
  std::size_t count = 0;
  const platform::Lock lock(state().mutex);
  while (cudaload_resource* memory = find_resource(key_of_capture(*id))) {
    memory->owned = false;
    unlist(*memory);
    ++count;
  }
  return count;
}

void catch_up() noexcept {
  State& shared = state();
  if (shared.postponed.load(std::memory_order_relaxed) == nullptr) return;
  cudaload_resource* waiting = nullptr;
  {
    const platform::Lock lock(shared.mutex);
    waiting = shared.postponed.exchange(nullptr);
  }
  cudaload_failure failure{};
  while (waiting != nullptr) {
    cudaload_resource* resource = std::exchange(waiting, waiting->next_postponed);
    // Only the thread that ended a mapping is known to have the graphics context for it.
    if (resource->info.kind == CUDALOAD_KIND_MAPPING &&
        resource->postponed_by != std::this_thread::get_id()) {
      postpone(*resource);
    } else {
      finish(resource, failure);
    }
  }
  keep(failure, "", 0);
}

}  // namespace cudaload::runtime
