// A plugin that decodes. It is built without optimization or hidden visibility.
#include <cudaload/video.hpp>

extern "C" std::size_t count_frames(const char* codec, const char* bytes, std::size_t size) {
  namespace video = cudaload::video;
  if (!cudaload::init_video() || !cudaload::init_video_encode()) return 0;
  video::Decoder decoder(video::parse_codec(codec).value_or(video::Codec::h264));
  std::size_t count = decoder.decode({bytes, size}).size();
  const bool ended = decoder.flush([&](const video::FrameView&) { ++count; }) && decoder.reset();
  return ended ? count : video::supported_formats().size();
}
