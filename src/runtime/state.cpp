#include "runtime/state.hpp"

#include <array>

#include "platform/rendezvous.hpp"

namespace cudaload::runtime {
namespace {

#if defined(_LIBCPP_VERSION)
constexpr std::uint64_t standard_library = 1;
#elif defined(__GLIBCXX__)
constexpr std::uint64_t standard_library = 2;
#else
constexpr std::uint64_t standard_library = 3;
#endif

// Copies share a State only if they agree on it. Raise this with any change to state.hpp.
constexpr std::uint64_t state_version = 4;
constexpr std::uint64_t state_layout = state_version << 48U | standard_library << 40U |
                                       sizeof(State) << 20U | sizeof(cudaload_resource);

std::atomic<State*> known_state{nullptr};

bool claim(platform::Mailbox& mailbox) {
  std::uint64_t found = 0;
  return mailbox.layout.compare_exchange_strong(found, state_layout) || found == state_layout;
}

// Puts `offer` into an empty mailbox, or else takes what is there.
bool trade(platform::Mailbox& mailbox, void* offer) {
  if (!claim(mailbox)) return false;
  void*& mine = *static_cast<void**>(offer);
  void* found = nullptr;
  if (!mailbox.shared.compare_exchange_strong(found, mine)) mine = found;
  return true;
}

bool take_if_filled(platform::Mailbox& mailbox, void* result) {
  void*& found = *static_cast<void**>(result);
  if (mailbox.layout == state_layout) found = mailbox.shared;
  return found != nullptr;
}

bool fill_if_compatible(platform::Mailbox& mailbox, void* shared) {
  void* empty = nullptr;
  if (mailbox.layout == state_layout) mailbox.shared.compare_exchange_strong(empty, shared);
  return false;
}

// This tells the other copies which State this one could use, before its first call. A call
// that comes earlier does not need it.
#ifdef __GNUC__
__attribute__((constructor)) void announce() { claim(platform::own_mailbox()); }
#else
[[maybe_unused]] const bool is_announced = claim(platform::own_mailbox());
#endif

State* state_of_this_copy_alone() {
  alignas(State) static std::array<char, sizeof(State)> storage;
  static platform::Mutex mutex;
  const platform::Lock lock(mutex);
  if (known_state == nullptr) known_state = new (storage.data()) State;
  return known_state;
}

// Copies that start at the same time agree, because each makes its offer to the first mailbox.
State* join_other_copies() {
  void* shared = nullptr;
  platform::visit_mailboxes(take_if_filled, &shared);
  if (shared == nullptr) {
    void* memory = std::malloc(sizeof(State));
    if (memory == nullptr) return state_of_this_copy_alone();
    auto* offer = new (memory) State;
    shared = offer;
    platform::visit_mailboxes(trade, &shared);
    if (shared != offer) {
      offer->~State();
      std::free(memory);
    }
  }
  // Any module may be the last one left, even one that has made no call yet.
  trade(platform::own_mailbox(), &shared);
  platform::visit_mailboxes(fill_if_compatible, shared);
  State* earlier = nullptr;
  known_state.compare_exchange_strong(earlier, static_cast<State*>(shared));
  return known_state;
}

}  // namespace

State& state() {
  State* known = known_state.load(std::memory_order_acquire);
  return known != nullptr ? *known : *join_other_copies();
}

cudaload_resource* find_resource(const Key& key) {
  Listing& listing = state().listing;
  auto after = listing.upper_bound(key);
  return after != listing.begin() && (--after)->first == key ? after->second : nullptr;
}

}  // namespace cudaload::runtime
