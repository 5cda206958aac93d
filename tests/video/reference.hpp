// A clip's packets and frames, as FFmpeg finds them.
#pragma once

#include <cmath>
#include <cudaload/video/format.hpp>
#include <nlohmann/json.hpp>
#include <sstream>

#include "video/helpers.hpp"

namespace test {

/// All that is compared of a frame but its pixels, as text.
inline std::string describe(cudaload::video::Size size, cudaload::video::Colour colour,
                            std::int64_t time) {
  return to_string(size) + " matrix " + std::to_string(colour.matrix) +
         (colour.full_range ? " full" : " limited") + " at " + std::to_string(time);
}

struct Reference {
  struct Packet {
    std::string bytes;  ///< Only for elementary streams and IVF.
    std::optional<std::int64_t> time;
    bool key = false;
    std::size_t position = 0;  ///< In the file, if FFmpeg tells.
  };
  struct Frame {
    cudaload::video::Size size;
    cudaload::video::Colour colour;
    std::size_t packet = 0;
    std::string pixels;
  };

  std::vector<Packet> packets;
  std::vector<Frame> frames;

  explicit Reference(const std::string& name) {
    const std::string file = clip(name);
    const bool ivf = file.substr(0, 4) == "DKIF";
    const auto listing = nlohmann::json::parse(clip(name + ".json"));
    std::map<std::string, std::size_t> packet_at;
    std::size_t next = ivf ? 32 : 0;
    for (const auto& entry : listing["packets_and_frames"]) {
      if (entry["type"] == "frame") {
        frames.push_back(
            {{entry["width"], entry["height"]},
             colour_of(entry),
             packet_at.at(entry[ivf || !entry.contains("pkt_pos") ? "pts_time" : "pkt_pos"]),
             {}});
        continue;
      }
      packet_at[entry[ivf || !entry.contains("pos") ? "pts_time" : "pos"]] = packets.size();
      const std::size_t size = std::stoul(entry["size"].get<std::string>());
      next += ivf ? 12 : 0;
      Packet& packet = packets.emplace_back();
      packet.bytes = file.substr(next, size);
      packet.position = std::stoul(entry.value("pos", "0"));
      packet.key = entry["flags"].get<std::string>()[0] == 'K';
      if (entry.contains("pts_time")) {
        packet.time = std::llround(std::stod(entry["pts_time"].get<std::string>()) * 1e7);
      }
      next += size;
    }
    read_pixels(clip(name + ".raw"));
  }

 private:
  static cudaload::video::Colour colour_of(const nlohmann::json& frame) {
    const std::map<std::string, unsigned> matrices = {
        {"bt709", 1}, {"unknown", 2}, {"bt470bg", 5}, {"smpte170m", 6}, {"bt2020nc", 9}};
    return {matrices.at(frame.value("color_space", "unknown")),
            frame.value("color_range", "") == "pc"};
  }

  // Frames in 4:4:4 or with deep samples take twice the room of NV12. The clips have no other
  // kinds.
  void read_pixels(const std::string& raw) {
    const auto nv12_bytes = [](cudaload::video::Size size) {
      return std::size_t{size.width} * size.height +
             std::size_t{2} * ((size.width + 1) / 2) * ((size.height + 1) / 2);
    };
    std::size_t total = 0;
    for (const Frame& frame : frames) total += nv12_bytes(frame.size);
    REQUIRE((total > 0 && raw.size() % total == 0));
    std::size_t next = 0;
    for (Frame& frame : frames) {
      frame.pixels = raw.substr(next, nv12_bytes(frame.size) * (raw.size() / total));
      next += frame.pixels.size();
    }
  }
};

/// The codec that a part of a clip's name, such as "plain.vp9.ivf" or "vp9_grow.ivf", names.
inline cudaload::video::Codec codec_of(std::string name) {
  std::replace(name.begin(), name.end(), '_', '.');
  std::istringstream parts(name);
  for (std::string part; std::getline(parts, part, '.');) {
    if (const auto codec = cudaload::video::parse_codec(part)) return *codec;
  }
  throw std::invalid_argument(name + " names no codec");
}

}  // namespace test
