// A timeline in the Trace Event Format, which Perfetto opens. A call only leaves a record on its
// thread's track, and a thread in the background writes the file.
#include <algorithm>
#include <thread>

#include "trace/clock.hpp"
#include "trace/files.hpp"
#include "trace/format.hpp"
#include "trace/kernels.hpp"
#include "trace/lanes.hpp"
#include "trace/locks.hpp"
#include "trace/recorder.hpp"
#include "trace/track.hpp"
#include "trace/word.hpp"

namespace cudaload::trace {
namespace {

// A record is this, and then the call's values.
struct Heading {
  std::uint64_t start;
  std::uint64_t ticks : 48;
  std::uint64_t point : 16;
  std::int32_t code;
  std::uint32_t known : 31;
  std::uint32_t is_injected : 1;
};
constexpr std::size_t heading_words = 3;
static_assert(sizeof(Heading) == heading_words * sizeof(Word));
constexpr std::uint64_t most_ticks = (std::uint64_t{1} << 48U) - 1;

// Or else it says that the track has passed to another thread: its number, and then its name.
constexpr std::uint16_t new_thread = UINT16_MAX;
using ThreadName = std::array<char, 2 * sizeof(Word)>;

struct Lane {
  Track track;
  std::uint64_t thread = 0;  ///< The one whose records the reader has come to.
};

template <typename Part>
Word* put(Word* into, const Part& part) {
  std::memcpy(into, &part, sizeof part);
  return into + sizeof part / sizeof(Word);
}

template <typename Part>
Part take(const Word*& from) {
  Part part;
  std::memcpy(&part, from, sizeof part);
  from += sizeof part / sizeof(Word);
  return part;
}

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
      : folder_(path.substr(0, path.find_last_of("/\\") + 1)), file_(open_trace_file(path)) {
    append(out_, R"([{{"ph":"M","name":"process_labels","pid":{},"args":{{"labels":"{}"}}}})",
           process_, file_.mark);
    append_name("process_name", process_, platform::program_name());
    flush();
    platform::start_in_background([this] { keep_writing(); });
  }

  void end(const Call& call) override {
    Track& track = lanes_.mine([this](Lane& lane) { introduce_thread(lane.track); }).track;
    Word* const record = track.reserve(longest_record_, folder_);
    const Captured captured = capture(call, record + heading_words);
    put(record, Heading{call.start, std::min(ticks_between(call.start, call.end), most_ticks) & most_ticks,
                        static_cast<std::uint16_t>(number_of(call.point)), call.code(),
                        captured.known & INT32_MAX, call.is_injected});
    track.commit(captured.end);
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

  void introduce_thread(Track& track) const {
    ThreadName name{};
    platform::thread_name().copy(name.data(), name.size() - 1);
    Word* const record = track.reserve(longest_record_, folder_);
    track.commit(put(put(record, Heading{platform::thread_id(), 0, new_thread, 0, 0, 0}), name));
  }

  void keep_writing() noexcept {
    try {
      for (bool is_busy = false; !is_finishing_ && !has_stopped();) {
        if (!is_busy) std::this_thread::sleep_for(std::chrono::milliseconds(50));
        const Lock lock(writing_);
        is_busy = write_waiting(false);
      }
    } catch (const std::exception& error) {
      stop(error.what());
    }
  }

  // Returns whether a track had fallen behind.
  bool write_waiting(bool is_at_exit) {
    bool was_behind = false;
    lanes_.for_each([&](Lane& lane) {
      std::size_t blocks = lane.track.blocks_waiting(is_at_exit);
      was_behind = was_behind || blocks > 1;
      for (; blocks != 0 && is_at_exit == is_finishing_; --blocks) {
        lane.track.take(words_);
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
    if (output.is_own()) output.seek(length_);
    length_ += out_.size();
    if (output.is_own()) out_.append(closing);
    output.write(view_of(out_));
    out_.clear();
  }

  void append_name(const char* what, std::uint64_t thread, std::string_view name) {
    append(out_, ",\n" R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":)", what, process_, thread);
    json_notation.append_text(out_, name);
    append(out_, "}}}}");
  }

  const Word* append_record(Lane& lane, const Word* from) {
    const auto heading = take<Heading>(from);
    if (heading.point != new_thread) return append_call(heading, lane.thread, from);
    lane.thread = heading.start;
    if (const auto name = take<ThreadName>(from); name[0] != '\0')
      append_name("thread_name", lane.thread, name.data());
    return from;
  }

  const Word* append_call(const Heading& heading, std::uint64_t thread, const Word* from) {
    const Point& point = points[heading.point];
    const Values values{point, from, heading.known};
    const std::int64_t start = clock_.steady_nanoseconds(heading.start);
    const std::int64_t length = clock_.steady_nanoseconds(heading.start + heading.ticks) - start;
    append(out_, ",\n" R"({{"ph":"X","pid":{},"tid":{},"ts":{}.{:03},"dur":{}.{:03},"cat":"{}","name":)",
           process_, thread, start / 1000, start % 1000, length / 1000, length % 1000, point.library);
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
      append(out_, "\"{}", heading.is_injected != 0 ? R"(, "injected":true)" : "");
    }
    from = append_values(out_, json_notation, values, UINT32_MAX, is_first);
    append(out_, "}}}}");
    return from;
  }

  const Clock clock_;
  const std::uint32_t process_ = platform::process_id();
  const std::size_t longest_record_ = heading_words + longest_capture();
  const std::string folder_;
  Lanes<Lane> lanes_;
  std::atomic<bool> is_finishing_{false};

  // Apart from the above, which every call reads.
  alignas(128) std::mutex writing_;
  const TraceFile file_;
  std::uint64_t length_ = 0;  ///< Less the closing bracket.
  std::vector<Word> words_;
  Buffer out_;
};

}  // namespace

std::unique_ptr<Recorder> make_timeline_recorder(const std::string& path) {
  return std::make_unique<TimelineRecorder>(path);
}

}  // namespace cudaload::trace
