// Finds the damage that libavformat forgets in an MPEG-TS file. Its parser drops the mark of a
// piece that ends no picture: the file's first, and all but the first of a large picture. So this
// reads the file again, with no parser.
#pragma once

#include <cudaload/video/detail/libav.hpp>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

class CUDALOAD_LOCAL TransportAudit {
 public:
  // `video` is the id of the stream.
  TransportAudit(Libav<AVFormatContext> file, Libav<AVPacket> piece, int video) noexcept
      : file_(std::move(file)), piece_(std::move(piece)), video_(video) {
    file_->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
    read();
  }

  // Takes the position of each of the video's packets. False if that one has lost bytes.
  bool reach(std::int64_t position) noexcept {
    bool whole = true;
    // A piece with no time continues a picture.
    for (; has_piece_ && (piece_->pos <= position || piece_->pts == AV_NOPTS_VALUE); read()) {
      if ((piece_->flags & AV_PKT_FLAG_CORRUPT) != 0) whole = false;
    }
    return whole;
  }

 private:
  void read() noexcept {
    do {
      av_packet_unref(piece_.get());
      has_piece_ = av_read_frame(file_.get(), piece_.get()) >= 0;
    } while (has_piece_ && file_->streams[piece_->stream_index]->id != video_);
  }

  Libav<AVFormatContext> file_;
  Libav<AVPacket> piece_;  // The next that belongs to no packet yet.
  bool has_piece_ = false;
  int video_;
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
