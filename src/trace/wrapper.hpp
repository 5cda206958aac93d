// The functions that stand in a call's way. There is one for each signature.
#pragma once

#include <array>

#include "trace/call.hpp"
#include "trace/word.hpp"

namespace cudaload::trace {

using Function = layers::Passage::Function;

class Session;
struct Subject;

class Observed {
 public:
  Observed(const Word* arguments, const layers::Passage& passage) noexcept;

  /// The function to call. If it is null, the call returns refusal().
  [[nodiscard]] Function next() const { return call_.is_injected ? nullptr : call_.passage.next; }
  [[nodiscard]] int refusal() const { return refusal_; }

  void finish(Word result) noexcept;

 private:
  const Subject& subject_;
  Session* session_;
  int refusal_;
  Call call_;
};

/// It lets an exception from one of the program's callbacks pass, as the library does.
template <typename Result, typename... Parameters>
Result wrapper(Parameters... arguments, const layers::Passage* passage) {
  const std::array<Word, sizeof...(Parameters) + 1> words{word_of(arguments)...};
  Observed call(words.data(), *passage);
  const auto next = reinterpret_cast<Result (*)(Parameters...)>(call.next());
  if constexpr (std::is_void_v<Result>) {
    if (next != nullptr) next(arguments...);
    call.finish(0);
  } else {
    Result result{};
    if constexpr (std::is_integral_v<Result>) result = static_cast<Result>(call.refusal());
    if (next != nullptr) result = next(arguments...);
    call.finish(word_of(result));
    return result;
  }
}

template <typename Signature>
Function erased(Signature* function) {
  return reinterpret_cast<Function>(function);
}

Function wrapper_for(const Point& point);

}  // namespace cudaload::trace
