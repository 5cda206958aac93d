// Each word of memory has a record of its last write and of its last read since. A record names one
// thread, and says how widely spread the others were that did the same with no order among them.
#include "sim/ptx/check/checks.hpp"
#include "sim/ptx/check/releases.hpp"
#include "sim/ptx/check/shadow.hpp"
#include "sim/ptx/execute/words.hpp"

namespace cudaload::sim::ptx::check {
namespace {

using std::uint64_t;

/// Records that one of the other strength has taken the place of, though a later access may race
/// with them and not with that one. They are kept by their cell's address, and all are dropped
/// at a limit.
using Displaced = std::unordered_map<uint64_t, Record>;
constexpr std::size_t max_displaced = 32768;

class RaceObserver final : public Observer {
 public:
  RaceObserver(const Layout& layout, Shadow& shadow, Releases& releases, Displaced& displaced)
      : layout_(layout),
        ordering_(layout.numbering, layout.last_time),
        global_(shadow),
        global_releases_(releases),
        global_displaced_(displaced) {}

  void block_begins(Block& block) override {
    if (layout_.last_time == 0) {
      throw Stop{CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, CUDALOAD_SIM_NOT_MODELLED,
                 "the check for races cannot number so many threads and instructions. Launch "
                 "fewer blocks, or make the module smaller."};
    }
    ordering_.begin(block);
    if (shared_.empty()) shared_ = std::vector<Page>(block.shared.size() / page_bytes + 1);
    for (Page& page : shared_) page.clear();
    block_releases_.clear();
    shared_displaced_.clear();
    rivals_.clear();
  }

  void fences(Warp& warp, Mask lanes, Scope scope) override {
    ordering_.fence(warp.index, lanes, scope);
  }
  void synchronizes(Warp& warp, Mask lanes) override { ordering_.synchronize(warp, lanes); }
  void arrives(const Meeting& meeting, unsigned barrier) override {
    const std::uint32_t mode = meeting.instructions[first_of(meeting.lanes)]->modes.detail;
    ordering_.arrive(meeting.warp.index, barrier, (mode & barrier_mode::passes) == 0);
  }
  void barrier_opens(Block& /*block*/, unsigned barrier, Mask warps, bool whole) override {
    ordering_.open(barrier, warps, whole);
  }

  void accesses(Warp& warp, const Access& access) override {
    const bool is_global = access.shape.space == Space::global;
    if (!is_global && access.shape.space != Space::shared) return;
    if (access.shape.order == Order::releasing && access.writes())
      ordering_.fence(warp.index, access.lanes, access.shape.scope);
    const Record stamp = use_of(access) |
                         Record{warp.program.index_of(access.instruction)}
                             << Layout::instruction_shift |
                         ordering_.stamp() << layout_.time_shift |
                         ordering_.number_of(warp.index * warp_size) << layout_.thread_shift;
    const bool is_plain_store = (stamp & use::strong) == 0 && access.kind == Access::Kind::store;
    Visit visit{warp,
                access,
                {layout_, ordering_, warp.index},
                stamp,
                is_global && warp.block.grid.is_parallel,
                is_global && is_plain_store && ordering_.knows_of_reads(),
                is_global ? global_displaced_ : shared_displaced_};
    for (Mask rest = access.lanes; rest != 0;) {
      const uint64_t start =
          (access.region->position + access.offsets[first_of(rest)]) / page_bytes * page_bytes;
      visit.page_start = start;
      std::unique_lock<std::mutex> lock;
      Page& page = is_global ? global_.open(start, access, lock) : shared_[start / page_bytes];
      page.prepare(access.shape.bytes());
      rest = access.writes() ? visit_page<true>(visit, page, rest)
                             : visit_page<false>(visit, page, rest);
    }
    if ((stamp & use::strong) != 0) pass_on(warp, access);
  }

 private:
  struct Visit {
    Warp& warp;
    const Access& access;
    Standpoint standpoint;
    Record stamp;  ///< For lane 0.
    bool is_parallel;
    bool may_be_in_place;
    Displaced& displaced;
    uint64_t page_start = 0;
  };

  // Records the first of the lanes while they are in the page, and returns the rest.
  template <bool writes>
  Mask visit_page(const Visit& visit, Page& page, Mask lanes) {
    const Standpoint standpoint = visit.standpoint;
    const Lanes& offsets = visit.access.offsets;
    const uint64_t origin = visit.access.region->position - visit.page_start;
    const unsigned cell_shift = page.cell_shift;
    const std::size_t cells = visit.access.shape.bytes() >> cell_shift;
    const Record next_lane = Record{1} << layout_.thread_shift;
    Record own = visit.stamp + first_of(lanes) * next_lane;
    if (!visit.displaced.empty()) examine_displaced(visit, page, lanes);
    if (visit.access.is_dense && cells == 1 && lanes == all_lanes &&
        origin + offsets.back() < page_bytes &&
        take_over(visit, page, (origin + offsets[0]) >> cell_shift))
      return 0;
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

  // A quick way for the commonest access: each lane has a cell that is fresh, or that it alone has
  // read.
  bool take_over(const Visit& visit, Page& page, std::size_t first) const {
    if (visit.may_be_in_place || visit.access.shape.order != Order::weak) return false;
    Record* const cells = &page.latest[first];
    const Record next_lane = Record{1} << layout_.thread_shift;
    Record some = 0;
    Record differences = 0;
    Record own = visit.stamp;
    for (unsigned lane = 0; lane < warp_size; ++lane, own += next_lane) {
      some |= cells[lane];
      differences |= cells[lane] ^ own;
    }
    if (some != 0 &&
        ((some & (use::write | spread::all)) | (differences & visit.standpoint.thread_field)) != 0)
      return false;
    own = visit.stamp;
    for (unsigned lane = 0; lane < warp_size; ++lane, own += next_lane)
      cells[lane] = own | (cells[lane] & history::all);
    return true;
  }

  void note_read(const Visit& visit, const Standpoint& standpoint, Page& page, std::size_t cell,
                 Record own) {
    Record* kept = &page.latest[cell];
    if ((*kept & use::write) != 0) {
      if (!standpoint.is_plainly_before(*kept, own) || (*kept & use::narrow) != 0) {
        if ((*kept & use::all) == use::clash) complain_of_clash(visit, page, cell, own);
        examine(visit, page, cell, *kept, own);
      }
      if (page.reads_after_write.empty()) page.reads_after_write.resize(page.latest.size());
      kept = &page.reads_after_write[cell];
    }
    const Record old = *kept;
    if (is_replaced(old, own)) {
      if (visit.is_parallel && (old & spread::all) == spread::blocks) throw NeedsOrder{};
      if (!standpoint.is_plainly_before(old, own)) displace(visit, page, cell, old);
      *kept = own | (old & history::all);
    } else {
      *kept = standpoint.merged(old, own) | (old & history::all);
    }
  }

  void note_write(const Visit& visit, const Standpoint& standpoint, Page& page, std::size_t cell,
                  Record own) {
    const Record latest = page.latest[cell];
    // An algorithm in place stores some items where they are, which changes nothing for a reader.
    if (visit.may_be_in_place && (latest & use::all) == use::read &&
        visit.access.keeps_value(lane_of(own))) {
      require_order(visit, latest, own);
      return note_read(visit, standpoint, page, cell, own ^ use::write ^ use::read);
    }
    const Record read = page.read_after_write(cell);
    bool clashes = false;
    if ((latest & use::all) == use::clash) {
      if ((own & use::strong) != 0 && visit.access.kind != Access::Kind::store)
        complain_of_clash(visit, page, cell, own);
      clashes = ((latest ^ own) & standpoint.time_field) == 0;
    }
    if (latest != 0 && !standpoint.is_plainly_before(latest, own))
      clashes |= examine(visit, page, cell, latest, own);
    if (clashes && (own & use::strong) == 0) own |= use::clash;
    if (read != 0) {
      if (!standpoint.is_plainly_before(read, own)) examine(visit, page, cell, read, own);
      page.reads_after_write[cell] = 0;
    }
    // The store that follows must still meet the other's write.
    if (visit.access.kind == Access::Kind::announcement && (latest & use::write) != 0 &&
        !is_before(latest, thread_of(own)))
      return;
    if (visit.access.kind == Access::Kind::blind_update)
      own = blind_record(visit, latest, read, own);
    // Such as a counter that one thread clears, and then adds to before any other does.
    if ((own & use::strong) != 0 && (latest & use::all) == use::write)
      displace(visit, page, cell, latest);
    page.latest[cell] = own | inherited(own, latest | read);
  }

  // Updates of one kind share a record, since their order cannot show.
  [[nodiscard]] Record blind_record(const Visit& visit, Record latest, Record read,
                                    Record own) const {
    if (latest == 0) return own;
    // A record is about to be lost, and an earlier block may yet conflict with it.
    if (visit.is_parallel && !visit.warp.block.has_turn && (read != 0 || !commutes(visit, latest)))
      throw NeedsOrder{};
    const bool follows_own_kind = (latest & use::all) == (own & use::all) && read == 0;
    return follows_own_kind ? visit.standpoint.merged(latest, own) : own;
  }

  void displace(const Visit& visit, const Page& page, std::size_t cell, Record record) const {
    const bool is_shared = visit.access.shape.space == Space::shared;
    if (is_shared && layout_.time(record) < ordering_.barrier_time()) return;
    if (visit.is_parallel) throw NeedsOrder{};
    if (visit.displaced.size() == max_displaced) visit.displaced.clear();
    visit.displaced[visit.page_start + (cell << page.cell_shift)] = record;
  }

  // A plain write is hidden only from strong accesses, and a strong read only from writes.
  void examine_displaced(const Visit& visit, const Page& page, Mask lanes) {
    for_lanes(lanes, [&](unsigned lane) {
      const Record own = visit.stamp + (Record{lane} << layout_.thread_shift);
      const uint64_t first =
          visit.access.region->position + visit.access.offsets[lane] - visit.page_start;
      const uint64_t end = first < page_bytes ? first + visit.access.shape.bytes() : first;
      for (uint64_t at = first; at < end; at += uint64_t{1} << page.cell_shift) {
        const auto found = visit.displaced.find(visit.page_start + at);
        if (found == visit.displaced.end()) continue;
        if ((own & ((found->second & use::write) != 0 ? use::strong : use::write)) != 0)
          examine(visit, page, at >> page.cell_shift, found->second, own);
        if ((own & use::all) == use::write) visit.displaced.erase(found);  // This stands for it.
      }
    });
  }

  // In its block.
  [[nodiscard]] unsigned thread_of(Record record) const {
    return static_cast<unsigned>(layout_.thread(record) & low_bits(layout_.numbering.block_shift));
  }
  [[nodiscard]] unsigned lane_of(Record record) const { return thread_of(record) % warp_size; }

  // Whether the access and an earlier one leave the same result in either order.
  [[nodiscard]] bool commutes(const Visit& visit, Record earlier) const {
    const Instruction& own = visit.access.instruction;
    const Instruction& other = visit.warp.program.code[layout_.instruction(earlier)];
    return visit.access.kind == Access::Kind::blind_update && other.run == own.run &&
           other.shape.element == own.shape.element && other.shape.scope == own.shape.scope;
  }

  // Whether the access of another block is known to stand as it would in a run on one thread.
  [[nodiscard]] bool is_in_order(const Visit& visit, Record earlier, Record own) const {
    return commutes(visit, earlier) || (visit.warp.block.has_turn && earlier < own &&
                                        (earlier & spread::all) != spread::blocks);
  }

  static bool is_between_blocks(const Visit& visit, Record earlier, Record own) {
    return ((earlier ^ own) & visit.standpoint.block_field) != 0 ||
           (earlier & spread::all) == spread::blocks;
  }

  void require_order(const Visit& visit, Record earlier, Record own) const {
    if (visit.is_parallel && is_between_blocks(visit, earlier, own) &&
        !is_in_order(visit, earlier, own))
      throw NeedsOrder{};
  }

  // Whether all that the record stands for is ordered before the thread, as far as can be known.
  [[nodiscard]] bool is_before(Record record, unsigned thread) const {
    return is_named_before(record, thread) &&
           ((record & spread::all) == 0 || !has_unordered_others(record, thread));
  }

  [[nodiscard]] bool is_named_before(Record record, unsigned thread) const {
    const uint64_t number = layout_.thread(record);
    return ordering_.precedes(number, layout_.time(record), thread) ||
           ((record & use::write) == 0 && ordering_.is_read_over(number, layout_.time(record)));
  }

  [[nodiscard]] bool has_unordered_others(Record record, unsigned thread) const {
    if (!ordering_.has_acquired_nothing(thread)) return false;
    if ((record & spread::all) == spread::blocks)
      return (record & use::write) != 0 || !ordering_.knows_of_reads();
    if (layout_.time(record) < ordering_.barrier_time()) return false;
    const unsigned warp = thread / warp_size;
    return (record & spread::all) == spread::warps ||
           (layout_.time(record) >= ordering_.warp_time(warp) && !ordering_.has_met_in_part(warp));
  }

  // Two accesses with no order race, unless both are strong or the result is the same either way.
  // True if that is left for a later read to report.
  bool examine(const Visit& visit, const Page& page, std::size_t cell, Record earlier, Record own) {
    const unsigned thread = thread_of(own);
    require_order(visit, earlier, own);
    if (!uses_conflict(earlier, own, is_between_blocks(visit, earlier, own)) ||
        is_before(earlier, thread))
      return false;
    if (visit.is_parallel) throw NeedsOrder{};
    const Access& access = visit.access;
    const unsigned lane = thread % warp_size;
    if ((earlier & use::write) != 0) {
      // A thread that has seen a strong write comes after it.
      const Record read = page.read_after_write(cell);
      if ((earlier & read & use::strong) != 0 &&
          ordering_.precedes(layout_.thread(read), layout_.time(read), thread))
        return false;
      if (access.kind == Access::Kind::store && repeats(visit, earlier, lane)) return false;
      // Its value is not known yet. The store that follows is examined too.
      if (access.kind == Access::Kind::announcement) return false;
    }
    if (access.shape.space == Space::shared && (earlier & use::write) != 0 &&
        (own & use::all) == use::write) {
      rivals_[word_of(page, cell)] = earlier;
      return true;
    }
    complain(visit, earlier, own);
    return false;
  }

  void complain(const Visit& visit, Record earlier, Record own) const {
    const Launch& launch = visit.warp.block.launch;
    const bool is_narrow =
        ((earlier | own) & use::narrow) != 0 && visit.access.shape.space == Space::global;
    if (!is_news(visit, earlier, own)) return;
    tell(visit, own,
         compose(
             "That races with a {} by {}, at {}.{}", (earlier & use::write) != 0 ? "write" : "read",
             author_of(launch, earlier, thread_of(own)),
             place_of(launch.program, layout_.instruction(earlier)),
             is_narrow ? " An atomic access with a block's scope is not atomic for other blocks."
                       : ""));
  }

  void complain_of_clash(const Visit& visit, const Page& page, std::size_t cell, Record own) const {
    const Launch& launch = visit.warp.block.launch;
    const Record earlier = rivals_.at(word_of(page, cell));
    const Record later = page.latest[cell];
    if (!is_news(visit, earlier, later)) return;
    const auto writer = [&](Record record) {
      return compose("{}, at {}", name_of(launch, visit.warp.block.number, thread_of(record)),
                     place_of(launch.program, layout_.instruction(record)));
    };
    tell(visit, own,
         compose("Two threads have raced to write that: {}, and {}.", writer(earlier),
                 writer(later)));
  }

  // Names a cell of shared memory in a way that outlasts a split.
  [[nodiscard]] uint64_t word_of(const Page& page, std::size_t cell) const {
    return (static_cast<uint64_t>(&page - shared_.data()) * page_bytes +
            (cell << page.cell_shift)) /
           4;
  }

  [[nodiscard]] bool is_news(const Visit& visit, Record a, Record b) const {
    return visit.warp.block.grid.is_news(CUDALOAD_SIM_RACE, layout_.instruction(a),
                                         layout_.instruction(b));
  }

  void tell(const Visit& visit, Record own, std::string_view more) const {
    const Access& access = visit.access;
    const unsigned lane = lane_of(own);
    report(visit.warp, access.instruction, lane, CUDALOAD_SIM_RACE,
           deed_of(access, spot_in(visit.warp.block.launch, access.shape.space, *access.region,
                                   from_bits<std::int64_t>(access.offsets[lane]))),
           more);
  }

  // Whether a store writes what the earlier one did. That may be another lane's, and still to come.
  [[nodiscard]] bool repeats(const Visit& visit, Record earlier, unsigned lane) const {
    const unsigned other = lane_of(earlier);
    const Access& access = visit.access;
    const bool is_in_this_access =
        (earlier | history::all | use::narrow) ==
            (visit.stamp | history::all | use::narrow | Record{other} << layout_.thread_shift) &&
        other < lane && has(access.lanes, other) && access.offsets[other] == access.offsets[lane];
    return is_in_this_access ? access.agree(lane, other) : access.keeps_value(lane);
  }

  [[nodiscard]] std::string author_of(const Launch& launch, Record record, unsigned thread) const {
    const uint64_t number = layout_.thread(record);
    if (is_named_before(record, thread)) {
      return (record & spread::all) == spread::blocks ? "a thread of another block"
                                                      : "another thread of the block";
    }
    const unsigned shift = layout_.numbering.block_shift;
    return name_of(launch, number >> shift, static_cast<unsigned>(number & low_bits(shift)));
  }

  // A block that does not have its turn passes nothing on, which at worst ends the parallel run.
  void pass_on(const Warp& warp, const Access& access) {
    if (access.kind == Access::Kind::blind_update && !ordering_.may_have_fenced()) return;
    const bool reaches_grid = access.shape.space == Space::global &&
                              access.shape.scope == Scope::device && warp.block.has_turn;
    for_lanes(access.lanes, [&](unsigned lane) {
      const unsigned thread = warp.index * warp_size + lane;
      const uint64_t place = access.region->position + access.offsets[lane];
      pass_on(access, thread, place, Scope::block);
      // Which places are past the limit would depend on when each block gets its turn.
      if (reaches_grid && !pass_on(access, thread, place, Scope::device) &&
          warp.block.grid.is_parallel)
        throw NeedsOrder{};
    });
  }

  // False if the place is past the limit.
  bool pass_on(const Access& access, unsigned thread, uint64_t place, Scope scope) {
    Releases& releases = scope == Scope::device ? global_releases_ : block_releases_;
    if (access.observes()) ordering_.acquire(thread, releases.at(place), scope);
    if (!access.writes()) return true;
    const bool fits = releases.add(place, &Release::accesses, ordering_.released(thread, scope));
    if (scope != Scope::device || access.kind != Access::Kind::store) return fits;
    return releases.add(place, &Release::reads, ordering_.released_reads()) && fits;
  }

  const Layout layout_;
  Ordering ordering_;
  Shadow::View global_;
  std::vector<Page> shared_;
  Releases& global_releases_;  ///< Only the block whose turn it is uses them.
  Releases block_releases_;
  Displaced& global_displaced_;  ///< Empty in a parallel run.
  Displaced shared_displaced_;
  std::unordered_map<uint64_t, Record> rivals_;  ///< The earlier write of each clash, by word.
};

class RaceCheck final : public Check {
 public:
  explicit RaceCheck(const Grid& grid) : layout_(grid.launch), shadow_(grid.is_parallel) {}

  std::unique_ptr<Observer> observe() override {
    return std::make_unique<RaceObserver>(layout_, shadow_, releases_, displaced_);
  }

  void conclude(Outcome& outcome) override { outcome.touches = shadow_.touches(); }

 private:
  Layout layout_;
  Shadow shadow_;
  Releases releases_;
  Displaced displaced_;
};

}  // namespace

std::unique_ptr<Check> check_races(const Grid& grid) { return std::make_unique<RaceCheck>(grid); }

}  // namespace cudaload::sim::ptx::check
