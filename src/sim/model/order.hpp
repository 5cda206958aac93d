// Which work is ordered before which, whatever the order in which the simulator happens to run it.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "sim/ptx/clock.hpp"

namespace cudaload::sim::model {

struct Progress;

/// A stream, or a branch of a graph: work that is done one piece after another.
using Track = std::uint32_t;

/// A piece of work. Number 0 stands for none.
struct Ticket {
  Track track = 0;
  std::uint64_t number = 0;

  bool operator!=(const Ticket& other) const {
    return track != other.track || number != other.number;
  }
};

/// The point just after a piece of work. The default one has nothing before it.
struct Mark {
  Ticket ticket;
  ptx::Clock earlier;  ///< The work of other tracks that comes before it.
  Ticket source;       ///< If all of that comes before one piece of work, or is it: that one.
  std::shared_ptr<Progress> progress;
};
using Marks = std::vector<Mark>;

/// Work is settled once the host has waited for it. It then comes before all that is submitted
/// later, by any thread, since the simulator cannot see how threads wait for each other.
class Order {
 public:
  /// Moves a track's last mark on to new work, which also comes after `others`. A default mark gets
  /// a track of its own.
  void advance(Mark& last, const Marks& others);

  /// Says that a track gets no more work, so that it can be used again.
  void retire(const Mark& last);

  [[nodiscard]] bool is_settled(Ticket ticket) const {
    return ticket.number <= tracks_[ticket.track].settled;
  }
  [[nodiscard]] bool precedes(Ticket ticket, const Mark& later) const;

  /// Settles all that comes before work, and the work itself if it is done. `moved` is told each
  /// track that has more settled than it had.
  void settle(Ticket ticket, bool is_done, const std::function<void(Track)>& moved);

 private:
  struct Wait {
    std::uint64_t number;
    Ticket awaited;
  };
  struct Line {
    std::uint64_t issued = 0;
    std::uint64_t settled = 0;
    std::list<Wait> waits;  ///< Those of work that is not settled.
  };

  Ticket new_track();

  std::vector<Line> tracks_{1};
  std::deque<Ticket> retired_;
};

}  // namespace cudaload::sim::model
