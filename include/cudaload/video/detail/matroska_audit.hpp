// Finds what libavformat leaves out of a Matroska or WebM file. At damage it goes on from the next
// cluster, and at a cut it ends, and only its log tells of either. So this follows the file's
// elements (RFC 9559) from each packet to the next.
#pragma once

#include <cudaload/video/detail/libav.hpp>
#include <vector>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

class CUDALOAD_LOCAL MatroskaAudit {
 public:
  explicit MatroskaAudit(Libav<AVIOContext> file) noexcept : file_(std::move(file)) {}

  // Takes the position of each of the video's packets. False if some may be missing before it.
  bool reach(std::int64_t block) {
    if (block <= last_block_) return true;  // A block may hold several packets.
    last_block_ = block;
    if (track_ == 0) track_ = track_of(block);
    while (next_ < block) {
      const auto element = element_at(next_);
      if (element && is_block(*element) && element->data == block) {
        next_ = element->end;
        return true;
      }
      if (!element || !pass(*element)) break;
    }
    resume_after(block);
    return false;
  }

  // After the last packet: whether the file is whole, and has no more of the video.
  bool finish() {
    const std::int64_t size = avio_size(file_.get());
    while (next_ < segment_end_.value_or(size)) {
      const auto element = element_at(next_);
      if (!element || !pass(*element)) return false;
    }
    return std::max(next_, promised_) <= size;
  }

 private:
  struct Number {
    std::int64_t value = 0;
    std::int64_t marker = 0;  // The bit above the value, which tells the number's length.
  };
  struct Element {
    std::int64_t id = 0;
    std::int64_t data = 0;
    std::int64_t end = 0;  // The same as `data` if the size is not stated.
  };

  static constexpr std::int64_t segment = 0x18538067;
  static constexpr std::int64_t cluster = 0x1f43b675;
  static constexpr std::int64_t block_group = 0xa0;
  static constexpr std::int64_t tracks = 0x1654ae6b;
  static constexpr std::int64_t track_entry = 0xae;
  static constexpr std::int64_t track_number = 0xd7;

  static bool is_block(const Element& element) noexcept {
    return element.id == 0xa1 || element.id == 0xa3;
  }

  // Any other element may be a block or a cluster whose name was damaged.
  static bool holds_no_frames(const Element& element) noexcept {
    const auto is_among = [&](std::initializer_list<std::int64_t> ids) {
      return std::find(ids.begin(), ids.end(), element.id) != ids.end();
    };
    const bool anywhere = is_among({0xec, 0xbf, 0x1a45dfa3});
    const bool in_segment =
        is_among({0x114d9b74, 0x1549a966, tracks, 0x1c53bb6b, 0x1941a469, 0x1043a770, 0x1254c367});
    const bool in_cluster = is_among({0xe7, 0xa7, 0xab, 0x5854});
    const bool in_group =
        is_among({0xa2, 0x75a1, 0x9b, 0xfa, 0xfb, 0xfd, 0xa4, 0x75a2, 0x8e, 0xc8});
    return anywhere || in_segment || in_cluster || in_group;
  }

  bool seek(std::int64_t position) noexcept {
    return avio_seek(file_.get(), position, SEEK_SET) == position;
  }

  std::optional<Number> read_number() noexcept {
    std::int64_t bits = avio_r8(file_.get());
    if (bits == 0) return std::nullopt;
    std::int64_t marker = 0x80;
    for (; bits < marker; marker *= 0x80) bits = bits * 0x100 + avio_r8(file_.get());
    return Number{bits - marker, marker};
  }

  std::optional<Element> element_at(std::int64_t position) noexcept {
    const auto id = seek(position) ? read_number() : std::nullopt;
    const auto size = id ? read_number() : std::nullopt;
    if (!id || !size || file_->eof_reached != 0) return std::nullopt;
    const std::int64_t data = avio_tell(file_.get());
    const bool stated = size->value != size->marker - 1;
    return Element{id->marker + id->value, data, stated ? data + size->value : data};
  }

  std::int64_t track_of(std::int64_t block) noexcept {
    return seek(block) ? read_number().value_or(Number{}).value : 0;
  }

  void read_tracks(const Element& list) {
    for (auto each = element_at(list.data); each && each->end <= list.end;
         each = element_at(each->id == track_entry ? each->data : each->end)) {
      if (each->id != track_number || each->end - each->data > 8) continue;
      std::uint64_t number = 0;
      for (std::int64_t at = each->data; at < each->end; ++at) {
        number = number << 8U | static_cast<unsigned>(avio_r8(file_.get()));
      }
      tracks_.push_back(static_cast<std::int64_t>(number));
    }
  }

  // Steps into or over an element that gave no packet. False if it should have, or makes no sense.
  bool pass(const Element& element) {
    if (element.id == segment) {
      segment_end_ = element.end > element.data ? std::optional(element.end) : std::nullopt;
    }
    if (element.id == segment || element.id == cluster || element.id == block_group) {
      next_ = element.data;
      promised_ = std::max(promised_, element.end);
      return true;
    }
    if (element.id == tracks) read_tracks(element);
    if (is_block(element) ? may_be_video(element) : !holds_no_frames(element)) return false;
    next_ = element.end;
    return true;
  }

  bool may_be_video(const Element& block) noexcept {
    constexpr std::int64_t empty_block = 4;
    const std::int64_t track = track_of(block.data);
    if (track == track_) return block.end - block.data > empty_block;
    return !tracks_.empty() && std::find(tracks_.begin(), tracks_.end(), track) == tracks_.end();
  }

  // A block's name and size take from two to nine bytes before it.
  void resume_after(std::int64_t block) noexcept {
    for (std::int64_t header = 2; header <= 9; ++header) {
      const auto element = element_at(block - header);
      if (element && is_block(*element) && element->data == block) {
        next_ = element->end;
        return;
      }
    }
  }

  Libav<AVIOContext> file_;
  std::int64_t next_ = 0;  // Where the next element begins.
  std::int64_t last_block_ = -1;
  std::int64_t track_ = 0;  // The video's.
  std::vector<std::int64_t> tracks_;
  std::optional<std::int64_t> segment_end_;
  std::int64_t promised_ = 0;  // The size that the elements entered so far say the file has.
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
