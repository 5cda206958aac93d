// The feeders for codecs without start codes, whose parsers decode a picture as soon as it ends.
#pragma once

#include <algorithm>
#include <cudaload/video/detail/av1.hpp>
#include <cudaload/video/detail/damage_queue.hpp>
#include <cudaload/video/detail/feeder.hpp>
#include <cudaload/video/detail/jpeg.hpp>
#include <cudaload/video/detail/vpx.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

// A packet is one frame, whose picture may have been decoded from an earlier packet.
class CUDALOAD_LOCAL FrameFeeder : public Feeder {
 public:
  using Feeder::Feeder;

  bool feed(const Packet& packet) final {
    marks_.add(0, packet);
    damaged_ |= packet.damaged;
    if (packet.size == 0) {
      marks_.advance(0);
      return true;
    }
    packet_ = marks_.take(0);
    packet_.damaged = damaged_;
    saw_picture_ = true;
    shown_ = false;
    // The parsers make up a sequence for a stream that does not begin with a key frame.
    started_ = can_start(bytes_of(packet)) || started_;
    if (!started_) damaged_ = false;
    return !started_ || (outlet_.parse(bytes_of(packet), false) && parsed(bytes_of(packet)));
  }

  std::pair<Facts, Marks> decoding(std::string_view /*bytes*/, int /*surface*/) override {
    damaged_ = false;
    return {facts_, packet_};
  }

  Marks showing(const Marks& /*marks*/) final {
    const Marks marks = packet_;
    packet_.timestamp.reset();
    shown_ = true;
    return marks;
  }

 protected:
  // These see each packet, before the parser and after it.
  virtual bool can_start(std::string_view packet) = 0;
  virtual bool parsed(std::string_view /*packet*/) { return true; }

  Facts facts_;
  Marks packet_;
  bool shown_ = false;

 private:
  bool started_ = false;
  bool damaged_ = false;  // A packet was, and no picture has been decoded since.
};

class CUDALOAD_LOCAL Vp8Feeder final : public FrameFeeder {
 public:
  using FrameFeeder::FrameFeeder;

 private:
  bool can_start(std::string_view packet) override {
    // VP8 is defined as BT.601, and only a container can say otherwise.
    facts_.colour = packet_.colour;
    if (facts_.colour->matrix == Colour{}.matrix) facts_.colour->matrix = 5;
    return is_vp8_key_frame(packet);
  }
};

class CUDALOAD_LOCAL Vp9Feeder final : public FrameFeeder {
 public:
  using FrameFeeder::FrameFeeder;

  std::pair<Facts, Marks> decoding(std::string_view bytes, int surface) override {
    const Vp9Header header = read_vp9(bytes);
    if (header.colour) facts_.colour = header.colour;
    facts_.closed = header.key;
    for (unsigned slot = 0; slot < slots_.size(); ++slot) {
      if ((header.refreshes >> slot & 1U) != 0) slots_[slot] = surface;
    }
    return FrameFeeder::decoding(bytes, surface);
  }

 private:
  bool can_start(std::string_view packet) override { return read_vp9(packet).key; }

  // NVIDIA's parser passes over a frame that shows an earlier picture.
  bool parsed(std::string_view packet) override {
    const auto slot = read_vp9(last_vp9_frame(packet)).repeats;
    return shown_ || !slot || outlet_.show_again(slots_[*slot]);
  }

  std::array<int, 8> slots_ = {-1, -1, -1, -1, -1, -1, -1, -1};
};

class CUDALOAD_LOCAL Av1Feeder final : public FrameFeeder {
 public:
  using FrameFeeder::FrameFeeder;

 private:
  bool can_start(std::string_view packet) override {
    const auto sequence = read_av1(packet);
    if (sequence) facts_ = *sequence;
    return sequence.has_value();
  }
};

// The parser hands over a whole JPEG picture at its end marker, so each piece stops at one of
// those.
class CUDALOAD_LOCAL JpegFeeder final : public Feeder {
 public:
  using Feeder::Feeder;

  bool feed(const Packet& packet) override {
    if (packet.size != 0 || packet.timestamp) marks_.add(passed_, packet);
    damage_.add(passed_, packet);
    for (std::string_view rest = bytes_of(packet); !rest.empty();) {
      const std::size_t size =
          rest[0] == '\xd9' ? 1 : std::min(rest.find("\xff\xd9"), longest_picture) + 2;
      const std::string_view piece = rest.substr(0, size);
      rest.remove_prefix(piece.size());
      passed_ += piece.size();
      if (!outlet_.parse(piece, packet.ends_picture && rest.empty())) return false;
    }
    damage_.advance(passed_);
    if (passed_ > longest_picture) marks_.advance(passed_ - longest_picture);
    return true;
  }

  std::pair<Facts, Marks> decoding(std::string_view bytes, int /*surface*/) override {
    Facts facts;
    facts.colour = read_jpeg_colour(bytes);
    Marks marks = marks_.take(passed_ - std::min<std::uint64_t>(passed_, bytes.size()));
    damage_.advance(passed_);
    marks.damaged = damage_.take();
    return {facts, marks};
  }

 private:
  static constexpr std::size_t longest_picture = std::size_t{1} << 28U;
  std::uint64_t passed_ = 0;
  DamageQueue damage_;
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
