// Which frames are flagged when decoding starts in mid-stream. This needs no driver.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cudaload/video/detail/lineage.hpp>

using namespace cudaload;
using namespace cudaload::video::detail;
using video::Codec;
using video::Integrity;

namespace {

// Describes a picture as a parser does that has seen those in the surfaces from `oldest` on.
CUVIDPICPARAMS picture_of(Codec codec, bool intra, int surface, int oldest, int references) {
  CUVIDPICPARAMS picture{};
  picture.CurrPicIdx = surface;
  picture.intra_pic_flag = intra ? 1 : 0;
  picture.ref_pic_flag = 1;
  const int listed = std::min(references, surface - oldest);
  if (codec == Codec::h264) {
    auto& h264 = picture.CodecSpecific.h264;
    h264.num_ref_frames = references;
    h264.CurrFieldOrderCnt[0] = surface;
    for (int i = 0; i < listed; ++i) {
      h264.dpb[i].PicIdx = surface - 1 - i;
      h264.dpb[i].used_for_reference = 3;
    }
  } else {
    auto& hevc = picture.CodecSpecific.hevc;
    hevc.NumPocStCurrBefore = listed;
    for (int i = 0; i < listed; ++i) {
      hevc.RefPicSetStCurrBefore[i] = static_cast<unsigned char>(i);
      hevc.RefPicIdx[i] = surface - 1 - i;
    }
  }
  return picture;
}

// In `kinds`, K is an IDR picture, R a recovery point, I another intra picture and P a predicted
// one. In the result, - is left out, x is flagged and . is not.
std::string play(Codec codec, const std::string& kinds, int references) {
  Lineage lineage(codec);
  std::string result;
  int oldest = 0;
  for (const char kind : kinds) {
    const auto surface = static_cast<int>(result.size());
    if (kind == 'K') oldest = surface;
    const CUVIDPICPARAMS picture = picture_of(codec, kind != 'P', surface, oldest, references);
    Facts facts;
    facts.closed = kind == 'K';
    if (kind == 'R') facts.recovery = 0;
    if (lineage.admits(picture, facts) && lineage.add(picture, facts, false)) {
      lineage.settle(surface, [](int) { return std::optional(Integrity::intact); });
      result += lineage.verdict(surface) == Integrity::intact ? '.' : 'x';
    } else {
      result += '-';
    }
  }
  return result;
}

}  // namespace

TEST_CASE("After a start at a plain intra picture, frames that may need earlier ones are flagged") {
  const Codec codec = GENERATE(Codec::h264, Codec::hevc);
  CHECK(play(codec, "PPIPPPPKPP", 3) == "--.xxxx...");
  CHECK(play(codec, "PIIPP", 3) == "-..xx");
  CHECK(play(codec, "PPIPP", 1) == "--...");
  CHECK(play(codec, "PIIPP", 2) == "-....");
}

TEST_CASE("H.264 is trusted from a recovery point, and not from the first intra picture it has") {
  CHECK(play(Codec::h264, "IPPPPRPP", 3) == ".xxxx...");
  CHECK(play(Codec::h264, "PPRPPP", 3) == "--....");
}
