#include "dispatch/slots.hpp"

#include <climits>

#include "platform/lock.hpp"
#include "support/lasting.hpp"

namespace cudaload::dispatch {
namespace {

platform::Mutex changing;
Slots* first_published = nullptr;
unsigned last_diversion = 0;

// Programs read a public table with plain loads, as they read the dynamic linker's own table while
// it binds a symbol. Either function does the same for them.
CUDALOAD_UNSEEN_BY_TSAN void change(volatile Function& member, Function function) {
  member = function;
}

}  // namespace

std::atomic<unsigned> Slots::current_diversion{0};
std::atomic<bool> Slots::all_held{false};

// What is missing or has a hook keeps its thunk for good.
void Slots::refresh(bool diverted) const {
  auto* cells = static_cast<std::atomic<Function>*>(cells_);
  for (Slot slot = 0; slot < table_.size(); ++slot) {
    if (!table_.serves(slot) || (!symbols_.empty() && symbols_[slot].hook != nullptr)) continue;
    const auto target = [&](Route route) {
      return diverted || is_held(slot) ? thunk(route, slot) : table_.function(slot);
    };
    cells[slot].store(target(route_), std::memory_order_release);
    if (members_ != nullptr)
      change(members_[catalog_.rows[slot].member], target(Route::from_program));
  }
}

void Slots::publish(Table table, support::Span<platform::Symbol> symbols) {
  const platform::Lock lock(changing);
  table_ = table;
  symbols_ = symbols;
  next_published_ = first_published;
  first_published = this;
  refresh(diversion() != 0);
}

Table Slots::published() const {
  const platform::Lock lock(changing);
  return table_;
}

void Slots::mirror_in(Function* members) {
  const platform::Lock lock(changing);
  members_ = members;
  for (Slot slot = 0; slot < catalog_.size(); ++slot) {
    members[catalog_.rows[slot].member] = thunk(Route::from_program, slot);
  }
  refresh(diversion() != 0);
}

void Slots::hold(Slot slot) {
  const platform::Lock lock(changing);
  if (holds_ == nullptr) holds_ = support::lasting_array<std::atomic<unsigned>>(catalog_.size());
  ++holds_.load()[slot];
  refresh(diversion() != 0);
}

void Slots::let_go(Slot slot) {
  const platform::Lock lock(changing);
  --holds_.load()[slot];
  refresh(diversion() != 0);
}

void Slots::hold_all() {
  const platform::Lock lock(changing);
  all_held = true;
  refresh_all(true);
}

void Slots::refresh_all(bool diverted) {
  for (const Slots* each = first_published; each != nullptr; each = each->next_published_) {
    each->refresh(diverted);
  }
}

// A diversion has its number only while all the slots are diverted.
unsigned Slots::begin_diversion() {
  if (const unsigned number = diversion()) return number;
  const platform::Lock lock(changing);
  if (diversion() == 0) {
    refresh_all(true);
    last_diversion = last_diversion % UINT_MAX + 1;
    current_diversion = last_diversion;
  }
  return diversion();
}

void Slots::end_diversion() {
  const platform::Lock lock(changing);
  if (current_diversion.exchange(0) != 0) refresh_all(false);
}

}  // namespace cudaload::dispatch
