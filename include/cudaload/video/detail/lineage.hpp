// Follows which pictures are predicted from which. It decides where decoding can start, which
// frames cannot be right because of that, and how far damage spreads.
#pragma once

#include <cudaload/nvcuvid.h>

#include <algorithm>
#include <bitset>
#include <cudaload/video/detail/facts.hpp>
#include <cudaload/video/frame.hpp>
#include <deque>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

CUDALOAD_LOCAL inline constexpr unsigned most_surfaces = 32;

// The pictures that one may be predicted from.
struct CUDALOAD_LOCAL References {
  std::bitset<most_surfaces> surfaces;
  bool lost = false;  // One of them was not in the stream.

  bool add(int surface) noexcept {
    const bool exists = static_cast<unsigned>(surface) < most_surfaces;
    if (exists) surfaces[static_cast<unsigned>(surface)] = true;
    return exists;
  }
};

CUDALOAD_LOCAL inline References references_of(const CUVIDH264PICPARAMS& picture,
                                               const Facts& facts) noexcept {
  References found;
  const unsigned mask =
      (16U << (static_cast<unsigned>(picture.log2_max_frame_num_minus4) % 16)) - 1;
  const unsigned previous = (static_cast<unsigned>(picture.frame_num) - 1) & mask;
  for (const CUVIDH264DPBENTRY& entry : picture.dpb) {
    if (entry.used_for_reference == 0) continue;
    if (entry.not_existing == 0) {
      found.add(entry.PicIdx);
    } else if (static_cast<unsigned>(entry.FrameIdx) == previous && !facts.gaps_allowed) {
      found.lost = true;
    }
  }
  return found;
}

// The parser puts the nearest picture that it has in the place of a lost one.
CUDALOAD_LOCAL inline References references_of(const CUVIDHEVCPICPARAMS& picture,
                                               const Facts& facts) noexcept {
  References found;
  auto stated = facts.distances.begin();
  const auto add = [&](const auto& set, int count) {
    for (int i = 0; i < std::min(count, 8); ++i) {
      const unsigned index = set[i] % 16U;
      const auto distance =
          std::int64_t{picture.PicOrderCntVal[index]} - picture.CurrPicOrderCntVal;
      if (!found.add(picture.RefPicIdx[index])) found.lost = true;
      if (stated != facts.distances.end() && *stated++ != distance) found.lost = true;
    }
  };
  add(picture.RefPicSetStCurrBefore, picture.NumPocStCurrBefore);
  if (picture.NumPocStCurrBefore > 8)
    stated = facts.distances.end();  // The structure has room for 8.
  add(picture.RefPicSetStCurrAfter, picture.NumPocStCurrAfter);
  add(picture.RefPicSetLtCurr, picture.NumPocLtCurr);
  return found;
}

CUDALOAD_LOCAL inline References references_of(Codec codec, const CUVIDPICPARAMS& picture,
                                               const Facts& facts) noexcept {
  References found;
  if (picture.intra_pic_flag != 0) return found;
  const auto& specific = picture.CodecSpecific;
  const auto add_two = [&](const auto& mpeg) {
    found.add(mpeg.ForwardRefIdx);
    if (picture.ref_pic_flag == 0) found.add(mpeg.BackwardRefIdx);
  };
  const auto add_three = [&](const auto& vpx) {
    for (const int surface : {vpx.LastRefIdx, vpx.GoldenRefIdx, vpx.AltRefIdx}) found.add(surface);
  };
  if (codec == Codec::h264) return references_of(specific.h264, facts);
  if (codec == Codec::hevc) return references_of(specific.hevc, facts);
  if (codec == Codec::mpeg1 || codec == Codec::mpeg2) add_two(specific.mpeg2);
  if (codec == Codec::mpeg4) add_two(specific.mpeg4);
  if (codec == Codec::vc1) add_two(specific.vc1);
  if (codec == Codec::vp8) add_three(specific.vp8);
  if (codec == Codec::vp9) add_three(specific.vp9);
  if (codec == Codec::av1) found.surfaces.set();  // Older headers lack its structure.
  return found;
}

class CUDALOAD_LOCAL Lineage {
 public:
  explicit Lineage(Codec codec) noexcept : codec_(codec) {}

  [[nodiscard]] bool started() const noexcept { return started_; }
  // Whether that picture is worth decoding: the stream has started, or can start with it.
  [[nodiscard]] bool admits(const CUVIDPICPARAMS& picture, const Facts& facts) const noexcept {
    return started_ || picture.intra_pic_flag != 0 || facts.recovery;
  }

  // Takes each admitted picture, in decoding order. False if it must not be shown, because it needs
  // pictures from before the start.
  bool add(const CUVIDPICPARAMS& picture, const Facts& facts, bool damaged) {
    Entry entry{picture.CurrPicIdx, references_of(codec_, picture, facts), damaged};
    entry.lacks_past = lacks_past(picture, facts, entry.references);
    decoded_.add(entry.surface);
    if (picture.second_field != 0 && !pending_.empty() &&
        pending_.back().surface == entry.surface) {
      pending_.back().references.surfaces |= entry.references.surfaces;
      pending_.back().damaged |= damaged;
      pending_.back().lacks_past |= entry.lacks_past;
      return !pending_.back().incomplete;
    }
    const bool fresh = codec_ == Codec::av1 ? picture.intra_pic_flag != 0 : facts.closed;
    if (!started_ || fresh || (facts.recovery && !healing_)) {
      entry.begins_healing = true;
      healing_ = {fresh ? 0 : facts.recovery.value_or(0), order_of(picture), !started_ && !fresh};
      started_ = true;
      entry.incomplete = healing_->from_nothing && healing_->pictures > 0;
    } else if (healing_ && (healing_->pictures > 0 || leads(picture, facts))) {
      entry.incomplete = healing_->from_nothing && !facts.self_contained;
    } else if (healing_) {
      entry.ends_healing = true;
      healing_.reset();
    }
    if (healing_ && healing_->pictures > 0 && picture.ref_pic_flag != 0) --healing_->pictures;
    pending_.push_back(entry);
    return !entry.incomplete;
  }

  // Settles the verdicts up to that surface's picture, or with none all of them. `ask(surface)`
  // gives the hardware's own verdict, or nothing if that failed.
  template <typename Ask>
  bool settle(std::optional<int> surface, Ask ask) {
    const auto is_wanted = [&](const Entry& entry) { return !surface || entry.surface == surface; };
    while (std::any_of(pending_.begin(), pending_.end(), is_wanted)) {
      const std::optional<Integrity> own = ask(pending_.front().surface);
      if (!own) return false;
      judge(pending_.front(), *own);
      pending_.pop_front();
    }
    return true;
  }

  // Of a picture that is settled.
  [[nodiscard]] Integrity verdict(int surface) const noexcept {
    return verdicts_[static_cast<unsigned>(surface)];
  }

 private:
  struct Entry {
    int surface = 0;
    References references;
    bool damaged = false;
    bool incomplete = false;
    bool lacks_past = false;
    bool begins_healing = false;
    bool ends_healing = false;
  };

  // From a key frame or recovery point to the first picture that needs nothing from before it.
  struct Healing {
    unsigned pictures = 0;
    int order = 0;
    bool from_nothing = false;
  };

  // Whether it may need a picture from before a start that was no key frame or recovery point. Such
  // a start is an intra picture like any other, and promises nothing about those that follow.
  bool lacks_past(const CUVIDPICPARAMS& picture, const Facts& facts,
                  const References& references) noexcept {
    if (codec_ == Codec::hevc) {
      // Leading pictures that need the past are left out, and no shown picture refers to them.
      const bool left_out = facts.leading && !facts.self_contained;
      return !left_out && (references.surfaces & ~decoded_.surfaces).any();
    }
    if (codec_ != Codec::h264) return false;
    if (!started_) past_matters_ = !facts.recovery;
    if (facts.closed) past_matters_ = false;
    if (picture.intra_pic_flag != 0) return false;
    // The parser cannot list what it never saw, so only a full list shows that nothing is missing.
    const auto known = static_cast<int>((references.surfaces & decoded_.surfaces).count());
    if (known >= picture.CodecSpecific.h264.num_ref_frames) past_matters_ = false;
    return past_matters_;
  }

  [[nodiscard]] int order_of(const CUVIDPICPARAMS& picture) const noexcept {
    if (codec_ != Codec::h264) return 0;
    const bool bottom = picture.field_pic_flag != 0 && picture.bottom_field_flag != 0;
    return picture.CodecSpecific.h264.CurrFieldOrderCnt[bottom ? 1 : 0];
  }

  // Whether it follows the key frame in the stream, but is shown before it.
  [[nodiscard]] bool leads(const CUVIDPICPARAMS& picture, const Facts& facts) const noexcept {
    if (codec_ == Codec::hevc) return facts.leading;
    if (codec_ == Codec::h264) return order_of(picture) < healing_->order;
    return codec_ <= Codec::vc1 && picture.ref_pic_flag == 0 && picture.intra_pic_flag == 0;
  }

  void judge(const Entry& entry, Integrity verdict) noexcept {
    if (entry.damaged || entry.references.lost) verdict = Integrity::damaged;
    if (entry.incomplete) verdict = Integrity::unknown;
    if (entry.lacks_past) verdict = Integrity::damaged;
    if (entry.ends_healing && healed_) spreads_ = {};
    healed_ = (healed_ || entry.begins_healing) && verdict <= Integrity::intact;
    for (unsigned surface = 0; surface < most_surfaces; ++surface) {
      if (entry.references.surfaces[surface]) verdict = std::max(verdict, spreads_[surface]);
    }
    verdicts_[static_cast<unsigned>(entry.surface)] = verdict;
    spreads_[static_cast<unsigned>(entry.surface)] =
        verdict > Integrity::intact ? verdict : Integrity::unknown;
  }

  Codec codec_;
  bool started_ = false;
  References decoded_;         // The surfaces that have been written since the start.
  bool past_matters_ = false;  // H.264 may still refer to pictures from before the start.
  std::optional<Healing> healing_;
  bool healed_ = false;  // No picture has had errors of its own since healing began.
  std::deque<Entry> pending_;
  std::array<Integrity, most_surfaces> verdicts_{};
  std::array<Integrity, most_surfaces> spreads_{};  // What is passed on to those predicted from it.
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
