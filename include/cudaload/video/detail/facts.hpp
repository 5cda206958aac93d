// What is known about a picture apart from NVIDIA's parser. That sorts time stamps, reports the
// left and top of a crop as zero, drops a very large picture in silence, and gets the colour right
// only for H.264 and HEVC.
#pragma once

#include <cstdint>
#include <cudaload/video/format.hpp>
#include <optional>
#include <vector>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

// The edges of what is shown, in pixels from the picture's top left corner.
struct CUDALOAD_LOCAL Crop {
  unsigned left = 0;
  unsigned top = 0;
  unsigned right = 0;
  unsigned bottom = 0;
};

// From the stream's own headers.
struct CUDALOAD_LOCAL Facts {
  Size coded;    // Zero if it is not known.
  Size largest;  // Of the pictures that may follow with no key frame. Zero if it is not known.
  std::optional<Crop> crop;
  std::optional<Colour> colour;
  bool closed = false;        // Nothing that follows in the stream refers to what came before.
  bool gaps_allowed = false;  // A missing reference picture is no damage.
  // Decoding may start here, and is right after that many reference pictures.
  std::optional<unsigned> recovery;
  // The rest is for HEVC.
  bool leading = false;         // It follows a key frame in the stream, and is shown before it.
  bool self_contained = false;  // It leads, but needs nothing from before that key frame.
  std::vector<int> distances;   // In display order, to the short-term references that it uses.
};

// From the packet in which the picture begins, except that any of its packets can bring damage.
struct CUDALOAD_LOCAL Marks {
  std::optional<std::int64_t> timestamp;
  bool hidden = false;
  bool damaged = false;
  Colour colour;
  bool stamped_in_decoding_order = false;
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
