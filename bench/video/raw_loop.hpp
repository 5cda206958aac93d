// The baseline: the C API alone, pipelined as NVIDIA's guide advises. It maps each picture four
// behind the one being decoded, on a stream of its own, and neither waits nor asks for a status.
#pragma once

#include <cudaload/nvcuvid.h>

#include <cstddef>
#include <string>

class RawLoop {
 public:
  RawLoop() {
    cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING);
    CUVIDPARSERPARAMS parameters{};
    parameters.CodecType = cudaVideoCodec_H264;
    parameters.ulMaxNumDecodeSurfaces = 1;
    parameters.ulMaxDisplayDelay = delay;
    parameters.pUserData = this;
    parameters.pfnSequenceCallback = begin;
    parameters.pfnDecodePicture = [](void* self, CUVIDPICPARAMS* picture) {
      return cuvidDecodePicture(static_cast<RawLoop*>(self)->decoder_, picture) == 0 ? 1 : 0;
    };
    parameters.pfnDisplayPicture = show;
    cuvidCreateVideoParser(&parser_, &parameters);
  }
  ~RawLoop() {
    cuvidDestroyVideoParser(parser_);
    cuvidDestroyDecoder(decoder_);
    cuStreamDestroy(stream_);
  }
  RawLoop(const RawLoop&) = delete;
  RawLoop& operator=(const RawLoop&) = delete;

  // Returns how many frames it mapped.
  std::size_t decode(const std::string& clip) {
    frames_ = 0;
    CUVIDSOURCEDATAPACKET packet{};
    packet.payload = reinterpret_cast<const unsigned char*>(clip.data());
    packet.payload_size = static_cast<decltype(packet.payload_size)>(clip.size());
    packet.flags = CUVID_PKT_ENDOFSTREAM;
    cuvidParseVideoData(parser_, &packet);
    cuStreamSynchronize(stream_);
    return frames_;
  }

 private:
  static constexpr unsigned delay = 4;

  static int begin(void* user, CUVIDEOFORMAT* format) {
    auto& self = *static_cast<RawLoop*>(user);
    CUVIDDECODECREATEINFO info{};
    info.CodecType = format->codec;
    info.ChromaFormat = format->chroma_format;
    info.ulWidth = info.ulMaxWidth = info.ulTargetWidth = format->coded_width;
    info.ulHeight = info.ulMaxHeight = info.ulTargetHeight = format->coded_height;
    info.ulNumDecodeSurfaces = format->min_num_decode_surfaces + delay;
    info.ulNumOutputSurfaces = 2;
    info.ulCreationFlags = cudaVideoCreate_PreferCUVID;
    if (self.decoder_ == nullptr) cuvidCreateDecoder(&self.decoder_, &info);
    return static_cast<int>(info.ulNumDecodeSurfaces);
  }

  static int show(void* user, CUVIDPARSERDISPINFO* picture) {
    auto& self = *static_cast<RawLoop*>(user);
    CUVIDPROCPARAMS how{};
    how.progressive_frame = picture->progressive_frame;
    how.output_stream = self.stream_;
    CUdeviceptr address = 0;
    unsigned pitch = 0;
    if (cuvidMapVideoFrame(self.decoder_, picture->picture_index, &address, &pitch, &how) != 0) {
      return 0;
    }
    ++self.frames_;
    cuvidUnmapVideoFrame(self.decoder_, address);
    return 1;
  }

  CUstream stream_ = nullptr;
  CUvideoparser parser_ = nullptr;
  CUvideodecoder decoder_ = nullptr;
  std::size_t frames_ = 0;
};
