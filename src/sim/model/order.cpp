#include "sim/model/order.hpp"

#include <utility>

#include "sim/ptx/bits.hpp"

namespace cudaload::sim::model {
namespace {

using ptx::Clock;

// A clock is a tree over the bits of a key. With its length in front, no key starts with another,
// and the first tracks lie near the root.
struct Key {
  explicit Key(Track track)
      : width(ptx::bit_width(track)), value(std::uint64_t{width} << width | track) {}
  [[nodiscard]] unsigned bits() const { return width + 6; }

  unsigned width;
  std::uint64_t value;
};

}  // namespace

bool Order::precedes(Ticket ticket, const Mark& later) const {
  if (is_settled(ticket)) return true;
  if (ticket.track == later.ticket.track) return ticket.number <= later.ticket.number;
  const Key key(ticket.track);
  return ticket.number <= later.earlier.time_of(key.value, key.bits());
}

Ticket Order::new_track() {
  if (!retired_.empty()) {
    const Ticket oldest = retired_.front();
    retired_.pop_front();
    if (is_settled(oldest)) return {oldest.track, tracks_[oldest.track].issued};
    retired_.push_back(oldest);
  }
  tracks_.emplace_back();
  return {static_cast<Track>(tracks_.size() - 1), 0};
}

void Order::advance(Mark& last, const Marks& others) {
  if (last.ticket.track == 0) last.ticket = new_track();
  if (is_settled(last.ticket)) last.earlier = {};
  Line& line = tracks_[last.ticket.track];
  bool is_first = true;
  for (const Mark& other : others) {
    if (precedes(other.ticket, last)) continue;
    line.waits.push_back({line.issued + 1, other.ticket});
    // What comes after this track's own work knows all that this one does.
    if (std::exchange(is_first, false) && precedes(last.ticket, other)) last.earlier = {};
    // Where many tracks fork from one and join it again, this spares a comparison of all of them.
    const bool is_known =
        other.source.track != 0 && !last.earlier.is_empty() && precedes(other.source, last);
    last.source = last.earlier.is_empty() ? other.ticket : Ticket{};
    if (!is_known) last.earlier.join(other.earlier);
    const Key key(other.ticket.track);
    last.earlier.join(Clock(key.value, key.bits(), other.ticket.number));
  }
  last.ticket.number = ++line.issued;
}

void Order::retire(const Mark& last) {
  if (last.ticket.track != 0) retired_.push_back(last.ticket);
}

void Order::settle(Ticket ticket, bool is_done, const std::function<void(Track)>& moved) {
  std::list<Wait> found;
  for (;; ticket = found.back().awaited, found.pop_back(), is_done = true) {
    if (!is_settled(ticket)) {
      Line& line = tracks_[ticket.track];
      line.settled = is_done ? ticket.number : ticket.number - 1;
      while (!line.waits.empty() && line.waits.front().number <= ticket.number) {
        found.splice(found.end(), line.waits, line.waits.begin());
      }
      moved(ticket.track);
    }
    if (found.empty()) return;
  }
}

}  // namespace cudaload::sim::model
