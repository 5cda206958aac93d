// The fake's parser and source. A stream is lines of text, and any other line is passed over:
//
//   S <coded width> <coded height> <right> <bottom> <bit depth> <chroma> <surfaces>
//   P <number, which is its place in display order> <cuvidDecodeStatus>
//
// Like NVIDIA's parser, it takes no notice of a callback that fails, shows what is left before a
// new sequence begins, and reuses a surface as soon as its picture has been shown.
#include <cudaload/nvcuvid.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <sstream>
#include <thread>

#include "video/fakes/objects.hpp"

namespace {

struct Parser {
  static constexpr std::size_t reorder_depth = 2;

  CUVIDPARSERPARAMS user{};
  std::string line;
  std::string sequence;
  int surfaces = 0;
  CUvideotimestamp timestamp = 0;
  std::map<int, CUVIDPARSERDISPINFO> waiting;

  void show_down_to(std::size_t count) {
    for (; waiting.size() > count; waiting.erase(waiting.begin())) {
      user.pfnDisplayPicture(user.pUserData, &waiting.begin()->second);
    }
  }

  void begin_sequence(std::istream& fields) {
    show_down_to(0);
    CUVIDEOFORMAT format{};
    int depth = 0;
    int chroma = 0;
    fields >> format.coded_width >> format.coded_height >> format.display_area.right >>
        format.display_area.bottom >> depth >> chroma >> surfaces;
    format.codec = user.CodecType;
    format.frame_rate = {25, 1};
    format.chroma_format = static_cast<cudaVideoChromaFormat>(chroma);
    format.bit_depth_luma_minus8 = static_cast<unsigned char>(depth - 8);
    format.bit_depth_chroma_minus8 = format.bit_depth_luma_minus8;
    format.min_num_decode_surfaces = static_cast<unsigned char>(surfaces);
    surfaces = std::max(surfaces, user.pfnSequenceCallback(user.pUserData, &format));
    sequence = line;
  }

  void add_picture(std::istream& fields) {
    int number = 0;
    fields >> number;
    CUVIDPICPARAMS picture{};
    picture.CurrPicIdx = surfaces - 1;
    while (std::any_of(waiting.begin(), waiting.end(), [&](const auto& each) {
      return each.second.picture_index == picture.CurrPicIdx;
    })) {
      --picture.CurrPicIdx;
    }
    picture.pBitstreamData = reinterpret_cast<const unsigned char*>(line.c_str());
    picture.nBitstreamDataLen = static_cast<unsigned>(line.size());
    user.pfnDecodePicture(user.pUserData, &picture);
    waiting[number] = {picture.CurrPicIdx, 1, 0, 0, timestamp};
    show_down_to(reorder_depth);
  }

  void take(char c) {
    if (c != '\n') return line.push_back(c);
    std::istringstream fields(line);
    std::string kind;
    fields >> kind;
    if (kind == "S" && line != sequence) begin_sequence(fields);
    if (kind == "P" && !sequence.empty()) add_picture(fields);
    line.clear();
  }
};

// Delivers each line of a file as a packet, on a thread of its own. A line "!" is a read error.
struct Source {
  CUVIDSOURCEPARAMS user{};
  std::ifstream file;
  std::atomic<cudaVideoState> state{cudaVideoState_Stopped};
  std::thread thread;

  void deliver() {
    CUvideotimestamp timestamp = 0;
    for (std::string line; state == cudaVideoState_Started && std::getline(file, line);) {
      if (line == "!") {
        state = cudaVideoState_Error;
        return;
      }
      line += '\n';
      CUVIDSOURCEDATAPACKET packet{CUVID_PKT_TIMESTAMP, static_cast<tcu_ulong>(line.size()),
                                   reinterpret_cast<const unsigned char*>(line.data()),
                                   timestamp++};
      if (user.pfnVideoDataHandler(user.pUserData, &packet) == 0) state = cudaVideoState_Stopped;
    }
    CUVIDSOURCEDATAPACKET end{CUVID_PKT_ENDOFSTREAM, 0, nullptr, 0};
    if (state == cudaVideoState_Started) user.pfnVideoDataHandler(user.pUserData, &end);
    state = cudaVideoState_Stopped;
  }
};

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuvidCreateVideoParser(CUvideoparser* handle, CUVIDPARSERPARAMS* parameters) {
  ENTER(may_fail);
  if (parameters->CodecType == cudaVideoCodec_H264_SVC) return CUDA_ERROR_INVALID_SOURCE;
  Parser parser;
  parser.user = *parameters;
  return fake::make(handle, "parser", parser);
}

CUresult cuvidParseVideoData(CUvideoparser handle, CUVIDSOURCEDATAPACKET* packet) {
  ENTER(may_fail);
  auto& parser = *static_cast<Parser*>(handle);
  if ((packet->flags & CUVID_PKT_TIMESTAMP) != 0) parser.timestamp = packet->timestamp;
  for (std::size_t i = 0; i < packet->payload_size; ++i) {
    parser.take(static_cast<char>(packet->payload[i]));
  }
  if ((packet->flags & CUVID_PKT_ENDOFSTREAM) != 0) {
    parser.take('\n');
    parser.show_down_to(0);
    parser.sequence.clear();
  }
  return CUDA_SUCCESS;
}

CUresult cuvidDestroyVideoParser(CUvideoparser handle) {
  ENTER(releases);
  return fake::destroy<Parser>(handle);
}

CUresult cuvidCreateVideoSource(CUvideosource* handle, const char* path, CUVIDSOURCEPARAMS* user) {
  ENTER(may_fail);
  std::ifstream file(path, std::ios::binary);
  if (!file) return CUDA_ERROR_FILE_NOT_FOUND;
  if (file.peek() != 'S') return CUDA_ERROR_INVALID_SOURCE;
  auto* source = fake::track(new Source, "source");
  source->user = *user;
  source->file = std::move(file);
  *handle = source;
  return CUDA_SUCCESS;
}

CUresult cuvidGetSourceVideoFormat(CUvideosource, CUVIDEOFORMAT* format, unsigned) {
  ENTER(may_fail);
  format->codec = cudaVideoCodec_HEVC;
  return CUDA_SUCCESS;
}

CUresult cuvidSetVideoSourceState(CUvideosource handle, cudaVideoState state) {
  ENTER(may_fail);
  auto& source = *static_cast<Source*>(handle);
  source.state = state;
  if (state == cudaVideoState_Started) source.thread = std::thread(&Source::deliver, &source);
  return CUDA_SUCCESS;
}

cudaVideoState cuvidGetVideoSourceState(CUvideosource handle) {
  return static_cast<Source*>(handle)->state;
}

CUresult cuvidDestroyVideoSource(CUvideosource handle) {
  ENTER(releases);
  auto& source = *static_cast<Source*>(handle);
  source.state = cudaVideoState_Stopped;
  if (source.thread.joinable()) source.thread.join();
  return fake::destroy<Source>(handle);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
