// Turns a container's packets and the headers that it keeps apart into a stream with start codes.
// FFmpeg's filters for this repeat the container's headers at key frames, which undoes any change
// that the stream itself has made to them.
#pragma once

#include <algorithm>
#include <cudaload/video/detail/bit_reader.hpp>
#include <cudaload/video/packet.hpp>
#include <string>
#include <string_view>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

class CUDALOAD_LOCAL ElementaryStream {
 public:
  // Whether those headers are a configuration record of ISO/IEC 14496-15. Each unit of a packet
  // then follows its length.
  static bool is_record(Codec codec, std::string_view headers) noexcept {
    if (codec == Codec::h264) return !headers.empty() && headers[0] == 1;
    return codec == Codec::hevc && headers.size() > 22 &&
           (headers[0] != 0 || headers[1] != 0 || byte_at(headers, 2) > 1);
  }

  // They go before the next packet. False if they are malformed.
  bool set_headers(Codec codec, std::string_view headers) {
    headers_.clear();
    length_size_ = 0;
    if (is_record(codec, headers)) {
      return codec == Codec::h264 ? read_h264_record(headers) : read_hevc_record(headers);
    }
    if (codec <= Codec::h264 || codec == Codec::hevc) headers_ = headers;
    return true;
  }

  // The result is valid until the next call, and as long as `bytes`.
  Packet convert(std::string_view bytes) {
    if (length_size_ == 0 && bytes.substr(0, headers_.size()) == headers_) {
      headers_.clear();
      return bytes;
    }
    converted_.assign(headers_);
    headers_.clear();
    bool whole = true;
    if (length_size_ == 0) {
      converted_ += bytes;
    } else {
      // Zeros at the end are padding.
      while (whole && bytes.find_first_not_of('\0') != std::string_view::npos) {
        whole = move_unit(bytes, length_size_, converted_);
      }
    }
    Packet packet(converted_);
    packet.damaged = !whole;
    return packet;
  }

 private:
  static std::optional<std::size_t> take_number(std::string_view& from, std::size_t size) noexcept {
    if (from.size() < size) return std::nullopt;
    std::size_t number = 0;
    for (std::size_t i = 0; i < size; ++i) number = number << 8U | byte_at(from, i);
    from.remove_prefix(size);
    return number;
  }

  // False if the unit is cut short.
  static bool move_unit(std::string_view& from, std::size_t length_size, std::string& to) {
    const auto length = take_number(from, length_size);
    if (!length) return false;
    const std::string_view unit = from.substr(0, *length);
    from.remove_prefix(unit.size());
    if (!unit.empty()) to.append("\0\0\0\1", 4).append(unit);
    return unit.size() == *length;
  }

  bool read_list(std::string_view& record, std::size_t count_size, std::size_t mask) {
    const auto count = take_number(record, count_size);
    if (!count) return false;
    for (std::size_t left = *count & mask; left > 0; --left) {
      if (!move_unit(record, 2, headers_)) return false;
    }
    return true;
  }

  bool read_h264_record(std::string_view record) {
    if (record.size() < 5) return false;
    length_size_ = byte_at(record, 4) % 4 + 1;
    record.remove_prefix(5);
    return read_list(record, 1, 0x1f) && (record.empty() || read_list(record, 1, 0xff));
  }

  bool read_hevc_record(std::string_view record) {
    length_size_ = byte_at(record, 21) % 4 + 1;
    unsigned lists = byte_at(record, 22);
    for (record.remove_prefix(23); lists > 0; --lists) {
      if (!take_number(record, 1) || !read_list(record, 2, 0xffff)) return false;
    }
    return true;
  }

  std::string headers_;          // Those that have not been sent.
  std::size_t length_size_ = 0;  // Zero if packets need no converting.
  std::string converted_;
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
