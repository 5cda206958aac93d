/** @file
 *  A reader of video files, built on FFmpeg's libavformat. Link `cudaload::video_source` for it. It
 *  needs no driver and no context. Failures are reported as error.hpp says.
 */
#pragma once

#include <cudaload/owner.hpp>
#include <cudaload/video/detail/demuxer.hpp>
#ifdef _WIN32
#include <filesystem>
#endif

CUDALOAD_BEGIN_NAMESPACE
namespace video {

/** A file whose video it yields packet by packet. Use it on one thread at a time.
 *
 *  FFmpeg prints nothing for it: FFmpeg's log level, of which a process has one, is quiet
 *  during each call.
 */
class Source {
 public:
  /** An empty source. */
  CUDALOAD_LOCAL Source() = default;
  CUDALOAD_OWNER(Source);

  /** Opens an elementary stream, or a container such as MP4, Matroska or MPEG-TS. The path names a
   *  file, and never a URL. On Windows it is in UTF-8. It is an error if the file has no video,
   *  or one whose codec is no Codec.
   */
  CUDALOAD_LOCAL explicit Source(const std::string& path, Caller caller = Caller::here()) {
    auto made = std::make_unique<detail::Demuxer>();
    if (made->open(path, caller)) demuxer_.reset(made.release());
  }
#ifdef _WIN32
  /** The same for a wide path. */
  explicit Source(const std::wstring& path, Caller caller = Caller::here())
      : Source(in_utf8(path), caller) {}
#endif

  /** False if it is empty. */
  CUDALOAD_LOCAL explicit operator bool() const noexcept { return demuxer_ != nullptr; }

  /** What the file says about the start of its video. Both of the sizes are the cropped one. */
  [[nodiscard]] CUDALOAD_LOCAL CUVIDEOFORMAT format(Caller caller = Caller::here()) const {
    return is_open("format", caller) ? demuxer().format() : CUVIDEOFORMAT{};
  }
  /** The video's codec. */
  [[nodiscard]] CUDALOAD_LOCAL Codec codec(Caller caller = Caller::here()) const {
    return static_cast<Codec>(format(caller).codec);
  }

  /** The next packet, valid until the next call, or nothing at the end. Times are the
   *  container's, in units of 100 ns. It is an error if the file cannot be read further.
   */
  [[nodiscard]] CUDALOAD_LOCAL std::optional<Packet> next(Caller caller = Caller::here()) {
    return is_open("next", caller) ? demuxer().next(caller) : std::nullopt;
  }

  /** Closes the file, and leaves the source empty. It cannot fail. */
  CUDALOAD_LOCAL bool close() noexcept {
    demuxer_.reset();
    return true;
  }
  /** Exchanges the files of the two. */
  CUDALOAD_LOCAL void swap(Source& other) noexcept { demuxer_.swap(other.demuxer_); }

 private:
#ifdef _WIN32
  static std::string in_utf8(const std::filesystem::path& path) {
    const auto text = path.u8string();
    return {text.begin(), text.end()};
  }
#endif

  [[nodiscard]] CUDALOAD_LOCAL bool is_open(const char* operation, Caller caller) const {
    return demuxer_ ||
           CUDALOAD_REFUSE(CUDA_ERROR_INVALID_HANDLE, operation, "The source is empty.");
  }

  // The demuxer's type is private to each module, which the type of a member may not be.
  struct Delete {
    CUDALOAD_LOCAL void operator()(void* made) const noexcept {
      delete static_cast<detail::Demuxer*>(made);
    }
  };
  [[nodiscard]] CUDALOAD_LOCAL detail::Demuxer& demuxer() const noexcept {
    return *static_cast<detail::Demuxer*>(demuxer_.get());
  }

  std::unique_ptr<void, Delete> demuxer_;
};

}  // namespace video
CUDALOAD_END_NAMESPACE
