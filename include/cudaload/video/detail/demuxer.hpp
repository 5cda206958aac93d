// The inside of a Source: libavformat's reader, whose packets it makes fit for a Decoder.
#pragma once

#include <algorithm>
#include <cudaload/error.hpp>
#include <cudaload/video/detail/elementary_stream.hpp>
#include <cudaload/video/detail/libav.hpp>
#include <cudaload/video/detail/matroska_audit.hpp>
#include <cudaload/video/detail/transport_audit.hpp>
#include <cudaload/video/packet.hpp>
#include <vector>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

class CUDALOAD_LOCAL Demuxer {
 public:
  [[nodiscard]] const CUVIDEOFORMAT& format() const noexcept { return format_; }

  bool open(const std::string& path, Caller caller) {
    path_ = path;
    if (const int error = open_file(); error < 0)
      return fail("Source", "as a video", error, caller);
    if (stream_ == nullptr) {
      return CUDALOAD_REFUSE(CUDA_ERROR_INVALID_VALUE, "Source", "\"", path, "\" has no video.");
    }
    const auto codec = codec_of(stream_->codecpar->codec_id);
    if (!codec) {
      return CUDALOAD_REFUSE(CUDA_ERROR_NOT_SUPPORTED, "Source", "The video in \"", path, "\" is ",
                             avcodec_get_name(stream_->codecpar->codec_id),
                             ", which a Decoder does not take.");
    }
    codec_ = *codec;
    format_ = format_of(*file_, *stream_, codec_);
    // Only these codecs reorder so simply that missing times can be worked out.
    if (codec_ <= Codec::mpeg4) file_->flags |= AVFMT_FLAG_GENPTS;
    return true;
  }

  std::optional<Packet> next(Caller caller) {
    const int result = read();
    if (result == AVERROR_EOF && !is_cut_off()) return std::nullopt;
    if (result < 0) {
      fail("next", "to its end", result, caller);
      return std::nullopt;
    }
    Packet packet = elementary_.convert(view_of(packet_->data, packet_->size));
    stamp(packet);
    packet.ends_picture = true;
    packet.hidden = (packet_->flags & AV_PKT_FLAG_DISCARD) != 0;
    // libavformat's parser ends a picture when the next begins, and gives it that one's mark.
    // Whether there was a parser cannot be asked, because probing a short file already closes it.
    const bool corrupt = (packet_->flags & AV_PKT_FLAG_CORRUPT) != 0;
    packet.damaged |= std::exchange(damage_ahead_, corrupt) || corrupt;
    packet.colour = declared_.colour;
    return packet;
  }

 private:
  // What the container itself says. Probing mixes in what it finds in the first pictures, which
  // need not hold for later ones.
  struct Declared {
    Colour colour;
    bool has_headers = false;
  };

  bool fail(const char* operation, const char* how, int error, Caller caller) const {
    std::array<char, AV_ERROR_MAX_STRING_SIZE> why{};
    av_strerror(error, why.data(), why.size());
    CUresult code = CUDA_ERROR_INVALID_VALUE;
    if (error == AVERROR(ENOENT)) code = CUDA_ERROR_FILE_NOT_FOUND;
    if (error == AVERROR(ENOMEM)) code = CUDA_ERROR_OUT_OF_MEMORY;
    return CUDALOAD_REFUSE(code, operation, "Cannot read \"", path_, "\" ", how, ": ", why.data(),
                           ".");
  }

  int open_file() {
    const Quiet quiet;
    if (path_.find('\0') != std::string::npos) return AVERROR(EINVAL);
    packet_.reset(av_packet_alloc());
    // A path is never a URL or a pattern, and a playlist cannot lead to the network.
    AVDictionary* options = nullptr;
    AVFormatContext* file = nullptr;
    int result = packet_ ? av_dict_parse_string(
                               &options, "protocol_whitelist=file,pattern_type=none", "=", ",", 0)
                         : AVERROR(ENOMEM);
    if (result >= 0)
      result = avformat_open_input(&file, ("file:" + path_).c_str(), nullptr, &options);
    av_dict_free(&options);
    if (result < 0) return result;
    file_.reset(file);

    std::vector<Declared> declared;
    for (unsigned i = 0; i < file->nb_streams; ++i) {
      const AVCodecParameters& each = *file->streams[i]->codecpar;
      declared.push_back({colour_of(each), each.extradata_size > 0});
    }
    if (result = avformat_find_stream_info(file, nullptr); result < 0) return result;
    declared.resize(file->nb_streams);
    choose_stream();
    if (stream_ != nullptr) declared_ = declared[static_cast<std::size_t>(stream_->index)];
    return open_audit();
  }

  // A pipe cannot be read twice.
  int open_audit() {
    const bool seekable = file_->pb != nullptr && (file_->pb->seekable & AVIO_SEEKABLE_NORMAL) != 0;
    if (stream_ == nullptr || !seekable) return 0;
    int result = 0;
    if (av_match_name("matroska", file_->iformat->name) != 0) {
      AVIOContext* again = nullptr;
      result = avio_open(&again, file_->url, AVIO_FLAG_READ);
      if (result >= 0) matroska_.emplace(Libav<AVIOContext>(again));
    } else if (av_match_name("mpegts", file_->iformat->name) != 0) {
      Libav<AVPacket> piece(av_packet_alloc());
      AVFormatContext* again = nullptr;
      result = piece ? avformat_open_input(&again, file_->url, file_->iformat, nullptr)
                     : AVERROR(ENOMEM);
      if (result >= 0)
        transport_.emplace(Libav<AVFormatContext>(again), std::move(piece), stream_->id);
    }
    return result;
  }

  // The first video that is marked as the default, or else the first. Cover art is no video.
  void choose_stream() noexcept {
    const auto is_default = [](const AVStream* stream) {
      return (stream->disposition & AV_DISPOSITION_DEFAULT) != 0;
    };
    for (unsigned i = 0; i < file_->nb_streams; ++i) {
      AVStream* each = file_->streams[i];
      const bool is_video = each->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
                            (each->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
      if (is_video && (stream_ == nullptr || (is_default(each) && !is_default(stream_)))) {
        stream_ = each;
      }
    }
    for (unsigned i = 0; i < file_->nb_streams; ++i) {
      if (file_->streams[i] != stream_) file_->streams[i]->discard = AVDISCARD_ALL;
    }
  }

  // A container such as AVI has only decoding times. Those of an elementary stream are made up.
  void stamp(Packet& packet) noexcept {
    has_display_times_ |= packet_->pts != AV_NOPTS_VALUE;
    packet.stamped_in_decoding_order = !has_display_times_ && packet_->dts != AV_NOPTS_VALUE &&
                                       (file_->iformat->flags & AVFMT_NOTIMESTAMPS) == 0;
    const std::int64_t time = packet.stamped_in_decoding_order ? packet_->dts : packet_->pts;
    if (time == AV_NOPTS_VALUE) return;
    packet.timestamp = av_rescale_q(time, stream_->time_base, {1, 10'000'000});
  }

  static std::string_view view_of(const std::uint8_t* bytes, int size) noexcept {
    return {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)};
  }

  // A packet can bring new headers, as in an MP4 file that was joined from several.
  int update_filter() {
    const AVPacketSideData* begin = packet_->side_data;
    const AVPacketSideData* end = begin + packet_->side_data_elems;
    const auto* headers = std::find_if(
        begin, end, [](const auto& each) { return each.type == AV_PKT_DATA_NEW_EXTRADATA; });
    if (filter_ && headers == end) return 0;
    AVBSFContext* made = nullptr;
    int result =
        av_bsf_list_parse_str(codec_ == Codec::mpeg4 ? "mpeg4_unpack_bframes" : "null", &made);
    Libav<AVBSFContext> filter(made);
    if (result >= 0) result = avcodec_parameters_copy(made->par_in, stream_->codecpar);
    if (result < 0) return result;
    made->time_base_in = stream_->time_base;
    if (headers != end) {
      AVCodecParameters& input = *made->par_in;
      av_freep(&input.extradata);
      input.extradata =
          static_cast<std::uint8_t*>(av_mallocz(headers->size + AV_INPUT_BUFFER_PADDING_SIZE));
      if (input.extradata == nullptr) return AVERROR(ENOMEM);
      std::copy_n(headers->data, headers->size, input.extradata);
      input.extradata_size = static_cast<int>(headers->size);
    }
    result = av_bsf_init(made);
    if (result < 0) return result;
    const auto bytes = view_of(made->par_out->extradata, made->par_out->extradata_size);
    // Any others are what probing copied out of the stream.
    const bool kept_apart =
        declared_.has_headers || headers != end || ElementaryStream::is_record(codec_, bytes);
    if (kept_apart && !elementary_.set_headers(codec_, bytes)) return AVERROR_INVALIDDATA;
    filter_ = std::move(filter);
    return 0;
  }

  // libavformat reports a plain end even if the file's index lists packets beyond it.
  [[nodiscard]] bool is_cut_off() const noexcept {
    const int count = avformat_index_get_entries_count(stream_);
    if (count == 0 || file_->pb == nullptr) return false;
    const std::int64_t size = avio_size(file_->pb);
    return size > 0 && avformat_index_get_entry(stream_, count - 1)->pos >= size;
  }

  void audit_up_to_packet() {
    if (matroska_ && !matroska_->reach(packet_->pos)) damage_ahead_ = true;
    if (transport_ && !transport_->reach(packet_->pos)) damage_ahead_ = true;
  }

  // The filter gives one packet for one, so none is left in it at the end.
  int read() {
    const Quiet quiet;
    for (;;) {
      av_packet_unref(packet_.get());
      int result = filter_ ? av_bsf_receive_packet(filter_.get(), packet_.get()) : AVERROR(EAGAIN);
      if (result != AVERROR(EAGAIN)) return result;
      result = av_read_frame(file_.get(), packet_.get());
      if (result == AVERROR_EOF && file_->pb != nullptr && file_->pb->error < 0) {
        return file_->pb->error;
      }
      if (result == AVERROR_EOF && matroska_ && !matroska_->finish()) return AVERROR_INVALIDDATA;
      if (result < 0) return result;
      if (packet_->stream_index != stream_->index) continue;
      audit_up_to_packet();
      if (packet_->size == 0) continue;
      result = update_filter();
      if (result >= 0) result = av_bsf_send_packet(filter_.get(), packet_.get());
      if (result < 0) return result;
    }
  }

  std::string path_;
  Libav<AVFormatContext> file_;
  Libav<AVBSFContext> filter_;
  Libav<AVPacket> packet_;
  ElementaryStream elementary_;
  std::optional<MatroskaAudit> matroska_;
  std::optional<TransportAudit> transport_;
  bool damage_ahead_ = false;  // The next packet is to be marked.
  AVStream* stream_ = nullptr;
  bool has_display_times_ = false;
  Declared declared_;
  Codec codec_ = Codec::h264;
  CUVIDEOFORMAT format_{};
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
