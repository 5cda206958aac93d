// Each word of memory has a record of its last write and of its last read since. A record names one
// thread, and says how widely spread the others were that did the same with no order among them.
#include "sim/ptx/check/checks.hpp"
#include "sim/ptx/check/shadow.hpp"
#include "sim/ptx/execute/words.hpp"

namespace cudaload::sim::ptx::check {
namespace {

using std::uint64_t;

/// How records stand to one warp's access, as far as barriers tell. It is small, so that the loop
/// over the lanes keeps it in registers.
struct Standpoint {
  Record block_field;
  Record warp_field;  ///< With the block's.
  Record thread_field;
  Record time_field;
  Record barrier_time;  ///< These two are in their field's place.
  Record warp_time;

  Standpoint(const Layout& layout, const Ordering& ordering, unsigned warp)
      : block_field(~low_bits(layout.thread_shift + layout.numbering.block_shift)),
        warp_field(~low_bits(layout.thread_shift + bit_width(warp_size - 1))),
        thread_field(~low_bits(layout.thread_shift)),
        time_field(layout.last_time << layout.time_shift),
        barrier_time(ordering.barrier_time() << layout.time_shift),
        warp_time(ordering.warp_time(warp) << layout.time_shift) {}

  /// If this is false, `Ordering` must be asked.
  [[nodiscard]] bool is_plainly_before(Record old, Record own) const {
    if (((old ^ own) & block_field) == 0 && (old & time_field) < barrier_time)
      return (old & spread::all) != spread::blocks;
    return ((old ^ own) & thread_field) == 0 && (old & spread::all) == 0;
  }

  /// The record for `own`, whose spread also covers the one that it replaces.
  [[nodiscard]] Record merged(Record old, Record own) const {
    if (old == 0 || (old & ~own & use::strong) != 0) return own;
    const Record difference = old ^ own;
    const Record wide = old & spread::all;
    if (wide == spread::blocks || (difference & block_field) != 0) return own | spread::blocks;
    if ((old & time_field) < barrier_time) return own;
    if (wide == spread::warps || (difference & warp_field) != 0) return own | spread::warps;
    if ((old & time_field) < warp_time) return own;
    return own | ((difference & thread_field) != 0 ? spread::lanes : wide);
  }
};

/// What strong writes have released at each place. Places less than 8 bytes apart may share one.
using Releases = std::unordered_map<uint64_t, Clock>;

// The usual loop around a compare-and-swap starts with a plain read.
bool uses_conflict(Record a, Record b) {
  const auto is_excused = [](Record read, Record write) {
    return (read & use::all) == use::read && (write & use::all) == use::compare_and_swap;
  };
  return (a & b & use::strong) == 0 && !is_excused(a, b) && !is_excused(b, a);
}

class RaceObserver final : public Observer {
 public:
  RaceObserver(const Layout& layout, Shadow& shadow, Releases& releases)
      : layout_(layout),
        ordering_(layout.numbering, layout.last_time),
        shadow_(shadow),
        global_(shadow.pages),
        global_releases_(releases) {}

  void block_begins(Block& block) override {
    ordering_.begin(block);
    if (shared_.empty()) shared_ = std::vector<Page>(block.shared.size() / page_bytes + 1);
    for (Page& page : shared_) page.clear();
    shared_releases_.clear();
  }

  void fences(Warp& warp, Mask lanes) override { ordering_.fence(warp.index, lanes); }
  void synchronizes(Warp& warp, Mask lanes) override { ordering_.synchronize(warp, lanes); }
  void arrives(const Meeting& meeting, unsigned barrier) override {
    ordering_.arrive(meeting.warp.index, barrier);
  }
  void barrier_opens(Block& /*block*/, unsigned barrier, Mask warps, bool whole) override {
    ordering_.open(barrier, warps, whole);
  }

  void accesses(Warp& warp, const Access& access) override {
    const bool is_global = access.shape.space == Space::global;
    if (!is_global && access.shape.space != Space::shared) return;
    const bool is_strong = access.shape.order != Order::weak;
    const bool is_parallel = is_global && warp.block.grid.is_parallel;
    if (is_parallel && is_strong && access.kind != Access::Kind::blind_update) throw NeedsOrder{};
    if (access.shape.order == Order::releasing && access.writes())
      ordering_.fence(warp.index, access.lanes);

    Record stamp = access.kind == Access::Kind::compare_and_swap ? use::compare_and_swap
                   : access.writes()                             ? use::write
                                                                 : use::read;
    stamp |= (is_strong ? use::strong : 0) |
             history::of(is_strong         ? Touch::Kind::atomic
                         : access.writes() ? Touch::Kind::write
                                           : Touch::Kind::read) |
             Record{warp.program.index_of(access.instruction)} << Layout::instruction_shift |
             ordering_.time() << layout_.time_shift |
             ordering_.number_of(warp.index * warp_size) << layout_.thread_shift;
    const Visit visit{warp, access, {layout_, ordering_, warp.index}, stamp, is_parallel};
    for (Mask rest = access.lanes; rest != 0;) {
      const uint64_t start =
          (access.region->position + access.offsets[first_of(rest)]) / page_bytes * page_bytes;
      Page& page = is_global ? global_.at(start) : shared_[start / page_bytes];
      const auto lock = is_parallel ? std::unique_lock(page.mutex) : std::unique_lock<std::mutex>();
      if (is_global && std::exchange(page.region, access.region) != access.region)
        shadow_.note(*access.region);
      page.prepare(access.shape.bytes());
      rest = access.writes() ? visit_page<true>(visit, page, start, rest)
                             : visit_page<false>(visit, page, start, rest);
    }
    if (is_strong && !is_parallel)
      pass_on(warp, access, is_global ? global_releases_ : shared_releases_);
  }

 private:
  struct Visit {
    Warp& warp;
    const Access& access;
    Standpoint standpoint;
    Record stamp;  ///< For lane 0.
    bool is_parallel;
  };

  // Records the first of the lanes while they are in the page, and returns the rest.
  template <bool writes>
  Mask visit_page(const Visit& visit, Page& page, uint64_t start, Mask lanes) {
    const Standpoint standpoint = visit.standpoint;
    const Lanes& offsets = visit.access.offsets;
    const uint64_t origin = visit.access.region->position - start;
    const unsigned cell_shift = page.cell_shift;
    const std::size_t cells = visit.access.shape.bytes() >> cell_shift;
    const Record next_lane = Record{1} << layout_.thread_shift;
    Record own = visit.stamp + first_of(lanes) * next_lane;
    for (unsigned lane = first_of(lanes); lane < warp_size; ++lane, own += next_lane) {
      if (!has(lanes, lane)) continue;
      const uint64_t at = origin + offsets[lane];
      if (at >= page_bytes) return lanes & ~(only(lane) - 1);
      std::size_t cell = at >> cell_shift;
      const std::size_t end = cell + cells;
      do {
        writes ? note_write(visit, standpoint, page, cell, own)
               : note_read(visit, standpoint, page, cell, own);
      } while (++cell != end);
    }
    return 0;
  }

  void note_read(const Visit& visit, const Standpoint& standpoint, Page& page, std::size_t cell,
                 Record own) {
    Record* kept = &page.latest[cell];
    if ((*kept & use::write) != 0) {
      if (!standpoint.is_plainly_before(*kept, own)) examine(visit, page, cell, *kept, own);
      if (page.reads_after_write.empty()) page.reads_after_write.resize(page.latest.size());
      kept = &page.reads_after_write[cell];
    }
    *kept = standpoint.merged(*kept, own) | (*kept & history::all);
  }

  void note_write(const Visit& visit, const Standpoint& standpoint, Page& page, std::size_t cell,
                  Record own) {
    const Record latest = page.latest[cell];
    const Record read = page.reads_after_write.empty() ? 0 : page.reads_after_write[cell];
    if (latest != 0 && !standpoint.is_plainly_before(latest, own))
      examine(visit, page, cell, latest, own);
    if (read != 0) {
      if (!standpoint.is_plainly_before(read, own)) examine(visit, page, cell, read, own);
      page.reads_after_write[cell] = 0;
    }
    if (visit.access.kind == Access::Kind::blind_update && latest != 0) {
      const bool follows_own_kind = (latest & use::all) == (own & use::all) && read == 0;
      // The record of a plain access is about to be lost, and another block may yet conflict with
      // it.
      if (visit.is_parallel && !follows_own_kind) throw NeedsOrder{};
      if (follows_own_kind) own = standpoint.merged(latest, own);
    }
    page.latest[cell] = own | ((latest | read) & history::all);
  }

  // Whether all that the record stands for is ordered before the thread, as far as can be known.
  [[nodiscard]] bool is_before(Record record, unsigned thread) const {
    return ordering_.precedes(layout_.thread(record), layout_.time(record), thread) &&
           ((record & spread::all) == 0 || !has_unordered_others(record, thread));
  }

  [[nodiscard]] bool has_unordered_others(Record record, unsigned thread) const {
    if (!ordering_.has_acquired_nothing(thread)) return false;
    if ((record & spread::all) == spread::blocks) return true;
    if (layout_.time(record) < ordering_.barrier_time()) return false;
    const unsigned warp = thread / warp_size;
    return (record & spread::all) == spread::warps ||
           (layout_.time(record) >= ordering_.warp_time(warp) && !ordering_.has_met_in_part(warp));
  }

  // Two accesses with no order race, unless both are strong or the result is the same either way.
  void examine(const Visit& visit, const Page& page, std::size_t cell, Record earlier, Record own) {
    const auto thread =
        static_cast<unsigned>(layout_.thread(own) & low_bits(layout_.numbering.block_shift));
    if (!uses_conflict(earlier, own) || is_before(earlier, thread)) return;
    if (visit.is_parallel) throw NeedsOrder{};
    const Access& access = visit.access;
    const unsigned lane = thread % warp_size;
    if ((earlier & use::write) != 0) {
      // A thread that has seen a strong write comes after it.
      const Record read = page.reads_after_write.empty() ? 0 : page.reads_after_write[cell];
      if ((earlier & read & use::strong) != 0 &&
          ordering_.precedes(layout_.thread(read), layout_.time(read), thread))
        return;
      if (access.kind == Access::Kind::store && repeats(visit, earlier, lane)) return;
    }
    const std::uint32_t instruction = layout_.instruction(earlier);
    if (!visit.warp.block.grid.is_news(CUDALOAD_SIM_RACE, layout_.instruction(own), instruction))
      return;
    const Launch& launch = visit.warp.block.launch;
    const unsigned bytes = access.shape.bytes();
    report(visit.warp, access.instruction, lane, CUDALOAD_SIM_RACE,
           compose("{} {} byte{} at {}", access.writes() ? "writes" : "reads", bytes,
                   bytes == 1 ? "" : "s",
                   spot_in(launch, access.shape.space, *access.region,
                           from_bits<std::int64_t>(access.offsets[lane]))),
           compose("That races with a {} by {}, at {}.",
                   (earlier & use::write) != 0 ? "write" : "read",
                   author_of(launch, earlier, thread), place_of(launch.program, instruction)));
  }

  // Whether a store writes what the earlier one did. That may be another lane's, and still to come.
  [[nodiscard]] bool repeats(const Visit& visit, Record earlier, unsigned lane) const {
    const auto other = static_cast<unsigned>(layout_.thread(earlier) % warp_size);
    const Access& access = visit.access;
    const bool is_in_this_access =
        (earlier | history::all) ==
            (visit.stamp | history::all | Record{other} << layout_.thread_shift) &&
        other < lane && has(access.lanes, other) && access.offsets[other] == access.offsets[lane];
    return is_in_this_access ? access.agree(lane, other) : access.keeps_value(lane);
  }

  [[nodiscard]] std::string author_of(const Launch& launch, Record record, unsigned thread) const {
    const uint64_t number = layout_.thread(record);
    if (ordering_.precedes(number, layout_.time(record), thread)) {
      return (record & spread::all) == spread::blocks ? "a thread of another block"
                                                      : "another thread of the block";
    }
    const unsigned shift = layout_.numbering.block_shift;
    return name_of(launch, number >> shift, static_cast<unsigned>(number & low_bits(shift)));
  }

  void pass_on(const Warp& warp, const Access& access, Releases& releases) {
    const bool reads =
        access.kind != Access::Kind::store && access.kind != Access::Kind::blind_update;
    for_lanes(access.lanes, [&](unsigned lane) {
      const unsigned thread = warp.index * warp_size + lane;
      const uint64_t place = (access.region->position + access.offsets[lane]) / 8;
      if (const auto found = releases.find(place); reads && found != releases.end())
        ordering_.acquire(thread, found->second);
      const Clock released = access.writes() ? ordering_.released(thread) : Clock();
      if (!released.is_empty()) releases[place].join(released);
    });
  }

  const Layout layout_;
  Ordering ordering_;
  Shadow& shadow_;
  Pages<Page>::View global_;
  std::vector<Page> shared_;
  Releases& global_releases_;  ///< Only a run on one thread uses them.
  Releases shared_releases_;
};

class RaceCheck final : public Check {
 public:
  explicit RaceCheck(const Launch& launch) : layout_(launch) {}

  std::unique_ptr<Observer> observe() override {
    return std::make_unique<RaceObserver>(layout_, shadow_, releases_);
  }

  void conclude(Outcome& outcome) override { outcome.touches = shadow_.touches(); }

 private:
  Layout layout_;
  Shadow shadow_;
  Releases releases_;
};

}  // namespace

std::unique_ptr<Check> check_races(const Grid& grid) {
  return std::make_unique<RaceCheck>(grid.launch);
}

}  // namespace cudaload::sim::ptx::check
