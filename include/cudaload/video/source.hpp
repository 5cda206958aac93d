/** @file
 *  The driver's own reader of video files. It needs no context. Failures are reported as error.hpp
 *  says.
 */
#pragma once

#include <cudaload/nvcuvid.h>

#include <chrono>
#include <condition_variable>
#include <cudaload/owner.hpp>
#include <cudaload/video/format.hpp>
#include <cudaload/video/packet.hpp>
#include <memory>
#include <mutex>

CUDALOAD_BEGIN_NAMESPACE
namespace video {
namespace detail {

// The driver reads on a thread of its own. That thread waits here while the program has the packet,
// so nothing is copied and none of the program's code runs on it.
struct Handover {
  std::mutex mutex;
  std::condition_variable changed;
  const CUVIDSOURCEDATAPACKET* offered = nullptr;
  bool taken = false;
  bool started = false;
  bool ended = false;

  static int CUDAAPI offer(void* user, CUVIDSOURCEDATAPACKET* packet) noexcept {
    auto& self = *static_cast<Handover*>(user);
    std::unique_lock lock(self.mutex);
    if (packet->payload_size != 0) {
      self.offered = packet;
      self.changed.notify_all();
      self.changed.wait(lock, [&] { return self.offered == nullptr || self.ended; });
    }
    if ((packet->flags & CUVID_PKT_ENDOFSTREAM) != 0) self.ended = true;
    self.changed.notify_all();
    return self.ended ? 0 : 1;
  }

  void end() noexcept {
    const std::lock_guard lock(mutex);
    ended = true;
    changed.notify_all();
  }
};

struct SourceHandle : HandleView<CUvideosource> {
  using HandleView::HandleView;
  Handover* handover = nullptr;
};

struct SourceTraits : OwnerTraits<SourceHandle> {
  static constexpr bool in_context = false;
  static constexpr const char* call = "cuvidDestroyVideoSource";
  static CUresult destroy(const View& source) noexcept {
    const std::unique_ptr<Handover> handover(source.handover);
    if (handover) handover->end();
    return cuvidDestroyVideoSource(source);
  }
};

}  // namespace detail

/** Owns a source: a file whose video it yields packet by packet. Use it on one thread at a time. */
class Source : public Owner<Source, detail::SourceTraits> {
 public:
  using Owner::Owner;

  /** Opens an elementary stream or a container that the driver knows, such as MP4 or Matroska. */
  explicit Source(const std::string& path) { open(cuvidCreateVideoSource, path.c_str(), path); }
#ifdef _WIN32
  /** The same for a Unicode path. */
  explicit Source(const std::wstring& path) { open(cuvidCreateVideoSourceW, path.c_str(), ""); }
#endif
  View release() = delete;

  /** What the file says about its video. */
  [[nodiscard]] CUVIDEOFORMAT format() const {
    CUVIDEOFORMAT value{};
    CUDALOAD_CHECK(cuvidGetSourceVideoFormat(get(), &value, 0));
    return value;
  }
  /** The video's codec. */
  [[nodiscard]] Codec codec() const { return static_cast<Codec>(format().codec); }

  /** The next packet, valid until the next call, or nothing at the end. Times are in units of
   *  100 ns. It is an error if the file cannot be read further, or the source was adopted.
   */
  [[nodiscard]] std::optional<Packet> next() {
    if (handover == nullptr) {
      CUDALOAD_REJECT(CUDA_ERROR_INVALID_HANDLE, "next", "The source is empty or adopted.");
      return std::nullopt;
    }
    if (!handover->started &&
        !CUDALOAD_CHECK(cuvidSetVideoSourceState(get(), cudaVideoState_Started))) {
      return std::nullopt;
    }
    handover->started = true;
    // A source that fails stops without a last packet, so its state has to be polled.
    for (cudaVideoState state = cudaVideoState_Started; state != cudaVideoState_Error;
         state = cuvidGetVideoSourceState(get())) {
      std::unique_lock lock(handover->mutex);
      if (std::exchange(handover->taken, false)) handover->offered = nullptr;
      handover->changed.notify_all();
      handover->changed.wait_for(lock, std::chrono::milliseconds(50),
                                 [&] { return handover->offered != nullptr || handover->ended; });
      if (const CUVIDSOURCEDATAPACKET* raw = handover->offered) {
        handover->taken = true;
        Packet packet(raw->payload, raw->payload_size);
        if ((raw->flags & CUVID_PKT_TIMESTAMP) != 0) packet.timestamp = raw->timestamp;
        return packet;
      }
      if (handover->ended) return std::nullopt;
      if (state == cudaVideoState_Stopped) break;
    }
    CUDALOAD_REJECT(CUDA_ERROR_UNKNOWN, "next", "The file cannot be read to its end.");
    return std::nullopt;
  }

 private:
  template <typename Create, typename Char>
  void open(Create create, const Char* path, std::string_view shown) {
    auto made = std::make_unique<detail::Handover>();
    CUVIDSOURCEPARAMS parameters{};
    parameters.pUserData = made.get();
    parameters.pfnVideoDataHandler = detail::Handover::offer;
    CUvideosource raw = nullptr;
    if (!cudaload::detail::check({"cuvidCreateVideoSource", __FILE__, __LINE__},
                                 create(&raw, path, &parameters),
                                 {"Cannot read \"", shown, "\" as a video."})) {
      return;
    }
    detail::SourceHandle source(raw);
    source.handover = made.release();
    own(source);
  }
};

}  // namespace video
CUDALOAD_END_NAMESPACE
