// The hardware decoder of a pipeline, which follows the stream's size and format.
#pragma once

#include <cudaload/video/detail/sequence.hpp>
#include <deque>
#include <vector>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

CUDALOAD_LOCAL inline bool can_reconfigure() noexcept {
  return cudaload_has(cudaload_load(0, nullptr), "cuvidReconfigureDecoder") != 0;
}

class CUDALOAD_LOCAL Hardware {
 public:
  // Errors name whatever `current` is at the time.
  Hardware(Size reserve, const Caller& current) noexcept : caller(current), reserve_(reserve) {}

  [[nodiscard]] const PictureDecoder& decoder() const noexcept { return decoder_; }
  [[nodiscard]] unsigned surfaces() const noexcept { return sequence_.surfaces; }

  // Whether it can change to that sequence and keep its pictures.
  [[nodiscard]] bool has_room_for(const Sequence& next) const noexcept {
    return decoder_ && next.format() == sequence_.format() && next.surfaces <= surfaces() &&
           next.coded().width <= reserved_.width && next.coded().height <= reserved_.height &&
           (next.coded() == sequence_.coded() || can_reconfigure());
  }
  [[nodiscard]] bool is_set_for(const Sequence& next) const noexcept {
    return next.coded() == sequence_.coded() && has_room_for(next);
  }

  // Whether a new decoder would have no more room for pictures of that size.
  [[nodiscard]] bool was_asked_for(Size largest) const noexcept {
    return largest.width <= asked_.width && largest.height <= asked_.height;
  }

  // For a sequence that it has room for. No work may still be reading its frames.
  bool resize(Sequence next) {
    if (next.coded() == sequence_.coded()) return true;
    next.surfaces = surfaces();
    if (!decoder_.reconfigure(next.geometry<CUVIDRECONFIGUREDECODERINFO>(), caller)) return false;
    sequence_ = next;
    return true;
  }

  // Starts afresh, with room for `largest` if the GPU allows. No work may be reading its frames.
  bool rebuild(const Sequence& next, Size largest, const Capabilities& limits) {
    asked_ = largest;
    reserved_ = next.coded();
    for (const Size wanted : {largest, reserve_}) {
      const Size both{std::max(reserved_.width, even(wanted.width)),
                      std::max(reserved_.height, even(wanted.height))};
      if (limits.fits(both)) reserved_ = both;
    }
    if (!decoder_.close(caller)) return false;
    decoder_ = PictureDecoder(next.create_info(reserved_), caller);
    sequence_ = next;
    return static_cast<bool>(decoder_);
  }

  // Makes room for a VP9 picture that is predicted from smaller ones. Only a new decoder can be
  // larger, so that one decodes the pictures since the key frame again.
  bool grow(const Sequence& next, const Capabilities& limits) {
    if (!can_reconfigure() || history_bytes_ > longest_history) {
      return reject_growth(next, can_reconfigure() ? "too long after a key frame"
                                                   : "on a driver that cannot resize a decoder");
    }
    // With some to spare, so that a stream that grows in small steps does not do this at each.
    const auto spare = [](unsigned had, unsigned needs) {
      return needs > had ? std::max(needs, had + had / 2) : had;
    };
    Size room{spare(reserved_.width, next.coded().width),
              spare(reserved_.height, next.coded().height)};
    if (!limits.fits(room))
      room = {std::max(reserved_.width, next.coded().width),
              std::max(reserved_.height, next.coded().height)};
    if (!limits.fits(room)) return reject_size(to_string(next.format()), room, limits, caller);
    if (!rebuild(history_.empty() ? next : history_.front().sequence, room, limits)) return false;
    for (Past& past : history_) {
      past.picture.pBitstreamData = past.bytes.data();
      past.picture.pSliceDataOffsets = past.offsets.data();
      if (!resize(past.sequence) || !decoder_.decode(past.picture, caller)) return false;
    }
    return resize(next);
  }

  [[nodiscard]] bool reject_growth(const Sequence& next, const char* when) const {
    return CUDALOAD_REFUSE(CUDA_ERROR_NOT_SUPPORTED, "decode", "The ", name(next.format().codec),
                           " stream changes to ", to_string(next.coded()), " with no key frame, ",
                           when, ". DecoderOptions::reserve makes room from the start.");
  }

  bool decode(CUVIDPICPARAMS& picture, bool key) {
    if (sequence_.format().codec == Codec::vp9) remember(picture, key);
    return decoder_.decode(picture, caller);
  }

 private:
  struct Past {
    Sequence sequence;
    CUVIDPICPARAMS picture;
    std::vector<unsigned char> bytes;
    std::vector<unsigned> offsets;
  };
  static constexpr std::size_t longest_history = std::size_t{128} << 20U;

  void remember(const CUVIDPICPARAMS& picture, bool key) {
    if (key) history_bytes_ = 0;
    history_bytes_ += sizeof(Past) + picture.nBitstreamDataLen;
    if (key || history_bytes_ > longest_history) history_.clear();
    if (history_bytes_ > longest_history) return;
    const unsigned slices = picture.pSliceDataOffsets != nullptr ? picture.nNumSlices : 0;
    history_.push_back(
        {sequence_,
         picture,
         {picture.pBitstreamData, picture.pBitstreamData + picture.nBitstreamDataLen},
         {picture.pSliceDataOffsets, picture.pSliceDataOffsets + slices}});
  }

  const Caller& caller;
  Size reserve_;
  Size asked_;
  Size reserved_;
  Sequence sequence_;
  std::deque<Past> history_;
  std::uint64_t history_bytes_ = 0;
  PictureDecoder decoder_;
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
