// A feeder stands between the program's packets and NVIDIA's parser. It passes the bytes on in such
// a way that it always knows which picture the parser is calling back about.
#pragma once

#include <cudaload/video/detail/mark_queue.hpp>
#include <functional>
#include <string>
#include <string_view>

CUDALOAD_BEGIN_NAMESPACE
namespace video::detail {

// What a feeder drives. Each returns false to stop it.
struct CUDALOAD_LOCAL Outlet {
  std::function<bool(std::string_view bytes, bool ends_picture)> parse;
  std::function<bool(Size coded)> check_size;  // Of a picture that is about to be parsed.
  std::function<bool(int surface)> show_again;
};

class CUDALOAD_LOCAL Feeder {
 public:
  explicit Feeder(Outlet outlet) : outlet_(std::move(outlet)) {}
  Feeder(const Feeder&) = delete;
  Feeder& operator=(const Feeder&) = delete;
  virtual ~Feeder() = default;

  virtual bool feed(const Packet& packet) = 0;
  // Passes on what it has held back.
  virtual bool finish() { return true; }

  // The parser is decoding those bytes into that surface.
  virtual std::pair<Facts, Marks> decoding(std::string_view bytes, int surface) = 0;
  // The parser is showing a picture that had those marks when it was decoded.
  virtual Marks showing(const Marks& marks) { return marks; }

  // Bytes that give a new feeder and parser the stream's headers.
  [[nodiscard]] virtual std::string headers() const { return {}; }
  // Whether the input has had anything that looks like a picture.
  [[nodiscard]] bool saw_picture() const noexcept { return saw_picture_; }

 protected:
  static std::string_view bytes_of(const Packet& packet) noexcept {
    return {static_cast<const char*>(packet.data), packet.size};
  }

  Outlet outlet_;
  MarkQueue marks_;
  bool saw_picture_ = false;
};

}  // namespace video::detail
CUDALOAD_END_NAMESPACE
