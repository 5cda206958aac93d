// The feeder for codecs with start codes. It gathers each picture, and passes it on marked as
// whole, which makes the parser decode it at once.
#pragma once

#include <algorithm>
#include <cudaload/video/detail/damage_queue.hpp>
#include <cudaload/video/detail/feeder.hpp>
#include <cudaload/video/detail/syntax.hpp>
#include <memory>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

class CUDALOAD_LOCAL Splitter final : public Feeder {
 public:
  Splitter(Outlet outlet, std::unique_ptr<Syntax> syntax)
      : Feeder(std::move(outlet)), syntax_(std::move(syntax)) {}

  bool feed(const Packet& packet) override {
    marks_.add(end(), packet);
    damage_.add(end(), packet);
    for (std::string_view rest = bytes_of(packet); !rest.empty();) {
      const std::string_view piece = rest.substr(0, longest_header);
      rest.remove_prefix(piece.size());
      buffer_ += piece;
      if (!scan() || !release()) return false;
    }
    marks_.advance(unit_.value_or(scanned_));
    damage_.advance(passed_);
    return !packet.ends_picture || finish();
  }

  bool finish() override {
    scanned_ = end();
    return read_unit(end(), true) && end_picture(end()) && release();
  }

  std::pair<Facts, Marks> decoding(std::string_view /*bytes*/, int /*surface*/) override {
    // MPEG-4's short headers have no start code that is known here.
    if (!picture_) {
      damage_.advance(passed_);
      if (damage_.take()) damaged_until_ = passed_;
      Marks marks = marks_.take(passed_ - 1);
      marks.damaged = passed_ == damaged_until_;
      return {syntax_->facts(), marks};
    }
    picture_->second.damaged |= damage_.take();
    auto known = *picture_;
    picture_->second.timestamp.reset();
    return known;
  }

  [[nodiscard]] std::string headers() const override { return syntax_->headers(); }

 private:
  // Every position counts from the beginning of the stream.
  using Position = std::uint64_t;
  static constexpr std::size_t longest_header = std::size_t{1} << 16U;
  static constexpr std::size_t most_held = std::size_t{1} << 24U;

  [[nodiscard]] Position end() const noexcept { return base_ + buffer_.size(); }
  [[nodiscard]] std::string_view between(Position from, Position to) const {
    return std::string_view(buffer_).substr(from - base_, to - from);
  }

  bool scan() {
    // The last byte of a start code is rarer than its zeros.
    for (std::size_t one = buffer_.find('\1', scanned_ - base_ + 2); one != std::string::npos;
         one = buffer_.find('\1', one + 1)) {
      if (buffer_[one - 1] != 0 || buffer_[one - 2] != 0) continue;
      const Position found = base_ + one - 2;
      if (!read_unit(found, true)) return false;
      unit_ = found;
    }
    scanned_ = std::max(scanned_, end() - std::min<Position>(end(), 2));
    return read_unit(end(), unit_ && end() - *unit_ > 2 * longest_header);
  }

  bool read_unit(Position to, bool whole) {
    if (!unit_) return true;
    const Position start = *unit_;
    std::string_view bytes = between(start + start_code.size(), to).substr(0, longest_header);
    // Zeros at the end may turn out to belong to the next start code.
    while (!whole && !bytes.empty() && bytes.back() == 0) bytes.remove_suffix(1);
    const Unit unit = bytes.empty() ? Unit::undecided : syntax_->read(bytes, whole);
    if (whole || unit != Unit::undecided) unit_.reset();

    if (unit == Unit::header && picture_ && !next_headers_) next_headers_ = start;
    if (unit == Unit::slice && picture_) {
      next_headers_.reset();
    } else if (unit == Unit::slice || unit == Unit::picture) {
      if (!end_picture(start)) return false;
      picture_ = {syntax_->facts(), marks_.take(start)};
      saw_picture_ = true;
      return outlet_.check_size(picture_->first.coded);
    }
    return true;
  }

  bool end_picture(Position limit) {
    if (!picture_) return true;
    const Position to = std::exchange(next_headers_, {}).value_or(limit);
    // A start code may have a third zero, and the next picture's packet then begins with that.
    const bool spare_zero = to > base_ && to < end() && between(to - 1, to)[0] == 0;
    damage_.advance(spare_zero ? to - 1 : to);
    const bool passed = pass(to, true);
    picture_.reset();
    return passed;
  }

  bool pass(Position to, bool ends_picture) {
    if (to <= passed_) return true;
    return outlet_.parse(between(std::exchange(passed_, to), to), ends_picture);
  }

  // Passes on what is no part of a picture, and keeps the buffer from growing with the input.
  bool release() {
    const Position decided = unit_.value_or(scanned_);
    if (picture_ && end() - passed_ > most_held) {
      if (!(next_headers_ ? end_picture(decided) : pass(decided - 1, false))) return false;
    }
    if (!picture_ && !pass(unit_.value_or(end()), false)) return false;
    const Position needed = std::min(passed_, decided);
    buffer_.erase(0, needed - base_);
    base_ = needed;
    return true;
  }

  std::unique_ptr<Syntax> syntax_;
  DamageQueue damage_;
  std::optional<Position> damaged_until_;  // For pictures that have no start code.
  std::string buffer_;
  Position base_ = 0;             // Where the buffer begins.
  Position scanned_ = 0;          // Every start code that begins before this has been found.
  Position passed_ = 0;           // The parser has all before this.
  std::optional<Position> unit_;  // The start code of a unit that is not yet understood.
  std::optional<Position> next_headers_;  // The first header since the picture's last slice.
  std::optional<std::pair<Facts, Marks>> picture_;  // The one that is being gathered.
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
