#include "sim/model/jit_log.hpp"

#include <algorithm>

namespace cudaload::sim::model {

JitLog::JitLog(Call& call, unsigned count, const int* options, void** values) {
  call.require(count == 0 || (options != nullptr && values != nullptr), "the options are null.");
  const auto value = [&](int option) -> void** {
    const int* found = std::find(options, options + count, option);
    return found == options + count ? nullptr : values + (found - options);
  };
  const auto buffer = [&](int text_option, int size_option) -> Buffer {
    void** text = value(text_option);
    void** size = value(size_option);
    if (text == nullptr || size == nullptr || *text == nullptr) return {};
    return {static_cast<char*>(*text), static_cast<unsigned>(number_of(*size)), size};
  };
  information_ = buffer(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES);
  errors_ = buffer(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
}

void JitLog::Buffer::write(std::string_view content) const {
  if (capacity == 0) return;
  const std::size_t written = content.copy(text, capacity - 1);
  text[written] = '\0';
  *length = pointer_to(written);
}

void JitLog::write(std::string_view error) const {
  information_.write("");
  errors_.write(error);
}

}  // namespace cudaload::sim::model
