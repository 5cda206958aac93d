// The fake's parser. A stream is lines of text, and any other line is passed over:
//
//   S <coded width> <coded height> <right> <bottom> <bit depth> <chroma> <surfaces>
//   P <number, which is its place in display order> <cuvidDecodeStatus> [<number of its reference>]
//
// Like NVIDIA's parser, it takes no notice of a callback that fails, shows what is left before a
// new sequence begins, and reuses a surface as soon as its picture has been shown and is not the
// reference. It counts times from the frame rate. A picture with no reference is a key frame.
#include <cudaload/nvcuvid.h>

#include <algorithm>
#include <sstream>
#include <utility>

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
  std::map<int, int> surface_of;

  void show_down_to(std::size_t count) {
    for (; waiting.size() > count; waiting.erase(waiting.begin())) {
      waiting.begin()->second.timestamp = std::exchange(timestamp, timestamp + 400000);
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
    int status = 0;
    int reference = 0;
    fields >> number >> status;
    const bool predicted = static_cast<bool>(fields >> reference);
    const int from = predicted && surface_of.count(reference) != 0 ? surface_of[reference] : -1;
    CUVIDPICPARAMS picture{};
    picture.CurrPicIdx = surfaces - 1;
    const auto is_there = [&](const auto& each) {
      return each.second.picture_index == picture.CurrPicIdx;
    };
    while (picture.CurrPicIdx == from || std::any_of(waiting.begin(), waiting.end(), is_there)) {
      --picture.CurrPicIdx;
    }
    surface_of[number] = picture.CurrPicIdx;
    picture.intra_pic_flag = predicted ? 0 : 1;
    picture.ref_pic_flag = 1;
    if (user.CodecType == cudaVideoCodec_HEVC) {
      picture.CodecSpecific.hevc.NumPocStCurrBefore = 1;
      picture.CodecSpecific.hevc.RefPicIdx[0] = from;
    }
    picture.pBitstreamData = reinterpret_cast<const unsigned char*>(line.c_str());
    picture.nBitstreamDataLen = static_cast<unsigned>(line.size());
    user.pfnDecodePicture(user.pUserData, &picture);
    waiting[number] = {picture.CurrPicIdx, 1, 0, 0, 0};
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
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
