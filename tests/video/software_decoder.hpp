// Decodes what a Source yields with libavcodec, which is given nothing but the packets' bytes.
#pragma once

#include <cudaload/video/source.hpp>

#include "video/helpers.hpp"

extern "C" {
#include <libavcodec/avcodec.h>
}

namespace test {

/// The size of each frame of a clip, and a hash of its luma.
inline std::vector<std::string> decode_in_software(const std::string& name, const char* decoder) {
  const AVCodec* codec = avcodec_find_decoder_by_name(decoder);
  if (codec == nullptr) SKIP("libavcodec has no decoder " << decoder);
  cudaload::video::Source source(clip_path(name));
  const std::shared_ptr<AVCodecContext> context(avcodec_alloc_context3(codec),
                                                [](auto* made) { avcodec_free_context(&made); });
  const std::shared_ptr<AVFrame> frame(av_frame_alloc(), [](auto* made) { av_frame_free(&made); });
  const cudaload::video::detail::Libav<AVPacket> input(av_packet_alloc());
  REQUIRE(avcodec_open2(context.get(), codec, nullptr) == 0);
  std::vector<std::string> frames;
  const auto decode = [&](const AVPacket* packet) {
    CHECK(avcodec_send_packet(context.get(), packet) == 0);
    while (avcodec_receive_frame(context.get(), frame.get()) == 0) {
      std::string luma;
      for (std::ptrdiff_t y = 0; y < frame->height; ++y) {
        const std::uint8_t* row = frame->data[0] + y * frame->linesize[0];
        luma.append(row, row + frame->width);
      }
      frames.push_back(std::to_string(frame->width) + "x" + std::to_string(frame->height) + " " +
                       std::to_string(std::hash<std::string>()(luma)));
    }
  };
  while (const auto packet = source.next()) {
    CHECK_FALSE(packet->damaged);
    REQUIRE(av_new_packet(input.get(), static_cast<int>(packet->size)) == 0);
    std::copy_n(static_cast<const std::uint8_t*>(packet->data), packet->size, input->data);
    decode(input.get());
    av_packet_unref(input.get());
  }
  decode(nullptr);
  return frames;
}

}  // namespace test
