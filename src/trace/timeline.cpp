// A timeline in the Trace Event Format, which Perfetto opens. A call only leaves a record on its
// thread's track, and a thread in the background writes the file.
#include <algorithm>
#include <csignal>
#include <system_error>
#include <thread>

#include "trace/clock.hpp"
#include "trace/files.hpp"
#include "trace/format.hpp"
#include "trace/kernels.hpp"
#include "trace/lanes.hpp"
#include "trace/locks.hpp"
#include "trace/recorder.hpp"
#include "trace/track.hpp"

namespace cudaload::trace {
namespace {

// A record is this, in three words, and then the call's values.
struct Heading {
  static constexpr std::size_t words = 3;

  Word start;
  Word ticks;  ///< 48 bits, which last a day.
  std::uint16_t point;
  std::int32_t code;
  std::uint32_t known;  ///< 31 bits.
  bool is_injected;

  void write(Word* into) const {
    into[0] = start;
    into[1] = std::min(ticks, UINT64_MAX >> 16U) << 16U | point;
    into[2] =
        Word{known} << 33U | (is_injected ? Word{1} << 32U : 0) | static_cast<std::uint32_t>(code);
  }

  static Heading read(const Word* from) {
    return {from[0],
            from[1] >> 16U,
            static_cast<std::uint16_t>(from[1]),
            static_cast<std::int32_t>(from[2]),
            static_cast<std::uint32_t>(from[2] >> 33U),
            (from[2] >> 32U & 1U) != 0};
  }
};

// Or else it says that the track has passed to another thread: its number, and then its name.
constexpr std::uint16_t new_thread = UINT16_MAX;
constexpr std::size_t name_words = 2;

struct Lane {
  Track track;
  std::uint64_t thread = 0;  ///< The one whose records the reader has come to.
  volatile std::sig_atomic_t is_recording = 0;
};

// The name that a launch's slice takes.
std::string_view kernel_in(const Values& values) {
  const Word* from = values.words;
  for (std::size_t i = 0; i < values.point.fields.size(); ++i) {
    const Value value = take_value(values.point.fields[i], (values.known >> i & 1U) != 0, from);
    if (value.field.kind == Kind::kernel) return value.text;
  }
  return {};
}

class TimelineRecorder : public Recorder {
 public:
  explicit TimelineRecorder(const std::string& path)
      : scratch_(expanded(path.substr(0, path.find_last_of("/\\") + 1))),
        file_(open_trace_file(path)) {
    append(out_, R"([{{"ph":"M","name":"process_labels","pid":{},"args":{{"labels":"{}"}}}})",
           process_, file_.mark);
    append_name("process_name", process_, platform::program_name());
    flush();
  }

  void start() {
    repeat_in_background([this, is_behind = false]() mutable {
      if (!is_behind) std::this_thread::sleep_for(std::chrono::milliseconds(50));
      // After `pthread_exit` in `main`, the process exits only when these two threads have ended.
      if (!is_behind && platform::has_only_threads(2)) return void(is_finishing_ = true);
      const Lock lock(writing_);
      is_behind = write_waiting(false);
    });
    repeat_in_background([this] {
      scratch_.wait_for_request();
      lanes_.for_each([this](Lane& lane) { lane.track.set_aside(scratch_); });
    });
  }

  void end(const Call& call) override {
    Lane& lane = lanes_.mine([this](Lane& fresh) {
      fresh.is_recording = 0;
      introduce_thread(fresh.track);
    });
    // A signal's handler has made this call while the thread was recording another.
    if (lane.is_recording != 0) return;
    lane.is_recording = 1;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    Track& track = lane.track;
    Word* const record = track.reserve(longest_record_, scratch_);
    const Captured captured = capture(call, record + Heading::words);
    Heading{call.start,
            ticks_between(call.start, call.end),
            static_cast<std::uint16_t>(number_of(call.point)),
            call.code(),
            captured.known,
            call.is_injected}
        .write(record);
    track.commit(captured.end);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    lane.is_recording = 0;
  }

  void finish() override {
    is_finishing_ = true;
    const Lock lock = lock_at_exit(writing_);
    if (!lock) return;
    write_waiting(true);
    if (!file_.output.is_own()) file_.output.write(closing);
  }

 private:
  static constexpr std::string_view closing = "\n]\n";

  [[gnu::noinline]] void introduce_thread(Track& track) {
    Word* const record = track.reserve(longest_record_, scratch_);
    Heading{platform::thread_id(), 0, new_thread, 0, 0, false}.write(record);
    Word* const name = record + Heading::words;
    std::fill_n(name, name_words, 0);
    platform::thread_name().copy(reinterpret_cast<char*>(name), name_words * sizeof(Word) - 1);
    track.commit(name + name_words);
  }

  template <typename Step>
  void repeat_in_background(Step step) {
    platform::start_in_background([this, step]() mutable {
      try {
        while (!is_finishing_ && !has_stopped()) step();
      } catch (const std::exception& error) {
        stop(error.what());
      }
      scratch_.request();  // The other may be waiting for one.
    });
  }

  // Returns whether a track had fallen behind.
  bool write_waiting(bool is_at_exit) {
    bool was_behind = false;
    lanes_.for_each([&](Lane& lane) {
      std::size_t blocks = lane.track.blocks_waiting(is_at_exit);
      was_behind = was_behind || blocks > 1;
      for (; blocks != 0 && is_at_exit == is_finishing_; --blocks) {
        lane.track.take(words_, is_at_exit);
        for (const Word* from = words_.data(); from != words_.data() + words_.size();)
          from = append_record(lane, from);
        flush();
      }
    });
    return was_behind;
  }

  // The array is closed each time, so that the file is whole however the process ends.
  void flush() {
    const platform::Output& output = file_.output;
    const std::size_t added = out_.size();
    if (output.is_own()) {
      out_.append(closing);
      output.seek(length_);
    }
    try {
      output.write(view_of(out_));
    } catch (const std::system_error&) {
      if (!output.is_own() || length_ == 0) throw;
      output.cut(length_);
      output.write(closing);
      throw;
    }
    length_ += added;
    out_.clear();
  }

  void append_name(const char* what, std::uint64_t thread, std::string_view name) {
    append(out_,
           ",\n"
           R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":)",
           what, process_, thread);
    json_notation.append_text(out_, name);
    append(out_, "}}}}");
  }

  const Word* append_record(Lane& lane, const Word* from) {
    const Heading heading = Heading::read(from);
    from += Heading::words;
    if (heading.point != new_thread) return append_call(heading, lane.thread, from);
    lane.thread = heading.start;
    if (*from != 0) append_name("thread_name", lane.thread, reinterpret_cast<const char*>(from));
    return from + name_words;
  }

  const Word* append_call(const Heading& heading, std::uint64_t thread, const Word* from) {
    const Point& point = points[heading.point];
    const Values values{point, from, heading.known};
    const std::int64_t start = clock_.steady_nanoseconds(heading.start);
    const std::int64_t length = clock_.steady_nanoseconds(heading.start + heading.ticks) - start;
    append(out_,
           ",\n"
           R"({{"ph":"X","pid":{},"tid":{},"ts":{}.{:03},"dur":{}.{:03},"cat":"{}","name":)",
           process_, thread, start / 1000, start % 1000, length / 1000, length % 1000,
           point.library);
    const std::string_view kernel = is_launch(point) ? kernel_in(values) : std::string_view();
    if (kernel.empty()) {
      append(out_, R"("{}","args":{{)", point.symbol);
    } else {
      json_notation.append_text(out_, point.symbol + (" " + std::string(kernel)));
      append(out_, R"(,"args":{{)");
    }
    bool is_first = point.codes == 0;
    if (point.codes != 0) {
      append(out_, R"("code":")");
      append_code(out_, point, heading.code);
      append(out_, "\"{}", heading.is_injected ? R"(, "injected":true)" : "");
    }
    from = append_values(out_, json_notation, values, UINT32_MAX, is_first);
    append(out_, "}}}}");
    return from;
  }

  const Clock clock_;
  const std::uint32_t process_ = platform::process_id();
  const std::size_t longest_record_ = Heading::words + longest_capture();
  Lanes<Lane> lanes_;
  std::atomic<bool> is_finishing_{false};

  // Apart from the above, which every call reads.
  alignas(128) Scratch scratch_;
  std::mutex writing_;
  const TraceFile file_;
  std::uint64_t length_ = 0;  ///< Less the closing bracket.
  std::vector<Word> words_;
  Buffer out_;
};

}  // namespace

std::unique_ptr<Recorder> make_timeline_recorder(const std::string& path) {
  auto recorder = std::make_unique<TimelineRecorder>(path);
  try {
    recorder->start();
  } catch (const std::exception& error) {
    recorder->stop(error.what());  // It has to last, since one of its threads may have started.
  }
  return recorder;
}

}  // namespace cudaload::trace
