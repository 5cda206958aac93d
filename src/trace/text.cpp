// A line for each call. Its first part is written before the call, so that a crash or a hang shows
// which call it was in.
#include <vector>

#include "platform/threads.hpp"
#include "platform/ticks.hpp"
#include "trace/clock.hpp"
#include "trace/files.hpp"
#include "trace/format.hpp"
#include "trace/locks.hpp"
#include "trace/recorder.hpp"

namespace cudaload::trace {
namespace {

template <typename Test>
std::uint32_t fields_where(const Point& point, Test test) {
  std::uint32_t bits = 0;
  for (std::size_t i = 0; i < point.fields.size(); ++i) {
    if (test(point.fields[i])) bits |= 1U << i;
  }
  return bits;
}

bool is_written(const Field& field) {
  return field.access == Access::output || field.access == Access::buffer;
}

// What needs no pointer to be followed.
bool is_plain_at_start(const Call& call, const Field& field) {
  if (field.access == Access::product || field.access == Access::result) return false;
  return fetch(call, field).has_value() || call.arguments[field.parameter] == 0;
}

platform::Output open_text(const std::string& path) {
  if (path.empty()) return platform::Output::standard_error();
  const auto [output, mark] = open_trace_file(path);
  Buffer heading;
  append(heading, "# cudaload trace {} of process {}, {:?}\n", mark, platform::process_id(),
         platform::program_name());
  output.write(view_of(heading));
  return output;
}

class TextRecorder : public Recorder {
 public:
  explicit TextRecorder(const std::string& path) : output_(open_text(path)) {}

  void begin(Call& call) override {
    const platform::ErrorNumberRestored restored;
    call.written = fields_where(call.point,
                                [&](const Field& field) { return is_plain_at_start(call, field); });
    Buffer head;
    append_start(head, platform::ticks());
    append(head, "{}(", call.point.symbol);
    bool is_first = true;
    append_values(head, plain_notation, Snapshot(call, words_).values, call.written, is_first);

    const Turn turn(mutex_);
    write_at_line_start(head);
    call.line = open_line_ = ++lines_;
  }

  void end(const Call& call) override {
    const platform::ErrorNumberRestored restored;
    Buffer tail;
    append_rest(tail, call);

    const Turn turn(mutex_);
    if (call.line != 0 && call.line == open_line_) {
      output_.write(view_of(tail));
    } else {
      Buffer line;
      append_start(line, call.line != 0 ? call.end : call.start);
      append(line, "{}{}", call.line != 0 ? "<... " : "", call.point.symbol);
      append(line, "{}{}", call.line != 0 ? " resumed>" : "(", view_of(tail));
      write_at_line_start(line);
    }
    open_line_ = 0;
  }

  void end_line() override {
    const platform::ErrorNumberRestored restored;
    const Turn turn(mutex_);
    if (!output_.is_own()) write_at_line_start(Buffer());
  }

  // The program may exit from a callback, or while another thread waits in a call.
  void finish() override {
    const Lock lock = lock_at_exit(mutex_);
    if (lock || Turn::is_taken(mutex_)) write_at_line_start(Buffer());
  }

 private:
  struct Snapshot {
    Snapshot(const Call& call, std::size_t size)
        : words(size), values{call.point, words.data(), capture(call, words.data()).known} {}

    std::vector<Word> words;
    Values values;
  };

  void append_start(Buffer& out, std::uint64_t ticks) const {
    append(out, "{:.6f} [{}] ", clock_.since_start(ticks) / 1e9, platform::thread_id());
  }

  void append_rest(Buffer& out, const Call& call) const {
    const Point& point = call.point;
    const Snapshot snapshot(call, words_);
    const std::uint32_t outputs = fields_where(point, is_written) & snapshot.values.known;
    const std::uint32_t result =
        fields_where(point, [](const Field& field) { return field.access == Access::result; });
    bool is_first = call.written == 0;
    append_values(out, plain_notation, snapshot.values, ~(call.written | outputs | result),
                  is_first);
    append(out, "){}", point.codes != 0 ? " = " : "");
    if (point.codes != 0) append_code(out, point, call.code());
    if (call.is_injected) append(out, " (injected)");
    is_first = false;
    append_values(out, plain_notation, snapshot.values, outputs | result, is_first);
    append(out, " <{}>\n", duration_text(clock_.nanoseconds(ticks_between(call.start, call.end))));
  }

  void write_at_line_start(const Buffer& text) {
    if (std::exchange(open_line_, 0) != 0) output_.write(" <unfinished ...>\n");
    output_.write(view_of(text));
  }

  const Clock clock_;
  const std::size_t words_ = longest_capture();
  std::mutex mutex_;
  const platform::Output output_;
  std::uint64_t lines_ = 0;
  std::uint64_t open_line_ = 0;  ///< The one that lacks its end; zero for none.
};

}  // namespace

std::unique_ptr<Recorder> make_text_recorder(const std::string& path) {
  return std::make_unique<TextRecorder>(path);
}

}  // namespace cudaload::trace
