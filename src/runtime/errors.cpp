#include "runtime/errors.hpp"

#include <array>
#include <cstring>
#include <string_view>

#include "runtime/driver.hpp"
#include "runtime/state.hpp"

namespace cudaload::runtime {
namespace {

constexpr int driver_api = 0;
constexpr int runtime_api = 1;

// Its strings follow it. One with no users is constant.
struct ErrorBlock {
  cudaload_error error;
  mutable std::atomic<std::size_t> users;
};

const ErrorBlock no_memory_for_error{
    {driver_api, CUDA_ERROR_OUT_OF_MEMORY, 0, 0, "CUDA_ERROR_OUT_OF_MEMORY", "out of memory", "",
     "", "", "", "A call failed, and the host has no memory left to describe that."},
    {0}};

const ErrorBlock* counted(const cudaload_error* error) {
  const auto* block = reinterpret_cast<const ErrorBlock*>(error);
  return block != nullptr && block->users != 0 ? block : nullptr;
}

// The codes after which every call in the context fails. cudart uses the same numbers.
bool is_sticky(int code) {
  switch (code) {
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CUDA_ERROR_CONTAINED:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_TENSOR_MEMORY_LEAK:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_EXTERNAL_DEVICE: return true;
    default: return false;
  }
}

const char* hint_for(int code) {
  switch (code) {
    case CUDA_ERROR_INVALID_CONTEXT:
      return " Is a context current on this thread? See cudaload::CurrentContext.";
    case CUDA_ERROR_STREAM_CAPTURE_IMPLICIT:
      return " A stream of this context is being captured into a graph, and until that ends no "
             "thread can use the default stream. Capture on a CU_STREAM_NON_BLOCKING stream.";
    case CUDA_ERROR_STREAM_CAPTURE_INVALIDATED:
      return " An earlier call, on this thread or another, did what a capture does not allow.";
    default: return "";
  }
}

// A macro's arguments arrive as one string, because taking them apart would expand the cu* names.
std::string_view without_last_argument(std::string_view arguments) {
  std::size_t end = arguments.size();
  int depth = 0;
  char quote = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const char c = arguments[i];
    if (quote != 0) {
      if (c == '\\') ++i;
      if (c == quote) quote = 0;
    } else if (c == '"' ||
               (c == '\'' && i > 0 && std::strchr(" (,{", arguments[i - 1]) != nullptr)) {
      quote = c;
    } else if (c == '(' || c == '{' || c == '[') {
      ++depth;
    } else if (c == ')' || c == '}' || c == ']') {
      --depth;
    } else if (c == ',' && depth == 0) {
      end = i;
    }
  }
  return arguments.substr(0, end);
}

std::string message_of(const cudaload_error& error) {
  std::string message = std::string(error.expression) + " failed with " + error.name + " (" +
                        std::to_string(error.code) + "): " + error.text + ".";
  if (*error.diagnosis != '\0') message.append(" ").append(error.diagnosis);
  if (error.fatal != 0) message += " The context can no longer be used.";
  if (error.api == driver_api) message += hint_for(error.code);
  if (*error.file != '\0')
    message += std::string(" [") + error.file + ":" + std::to_string(error.line) + "]";
  if (*error.note != '\0') message.append(" ").append(error.note);
  return message;
}

const cudaload_error* copy_into_block(cudaload_error error) {
  const std::array strings{&error.name, &error.text,      &error.expression, &error.file,
                           &error.note, &error.diagnosis, &error.message};
  std::size_t bytes = sizeof(ErrorBlock);
  for (const char** text : strings) bytes += std::strlen(*text) + 1;
  char* memory = Malloc<char>().allocate(bytes);
  char* next = memory + sizeof(ErrorBlock);
  for (const char** text : strings) {
    const std::size_t size = std::strlen(*text) + 1;
    *text = static_cast<char*>(std::memcpy(next, *text, size));
    next += size;
  }
  return &(new (memory) ErrorBlock{error, {1}})->error;
}

}  // namespace

const cudaload_error* make_error(const cudaload_error& parts, bool has_note) noexcept {
  try {
    cudaload_error error = parts;
    const std::string expression(has_note ? without_last_argument(parts.expression)
                                          : parts.expression);
    error.expression = expression.c_str();
    error.fatal =
        (error.api == driver_api || error.api == runtime_api) && is_sticky(error.code) ? 1 : 0;
    const std::string message = message_of(error);
    error.message = message.c_str();
    return copy_into_block(error);
  } catch (const std::bad_alloc&) {
    return &no_memory_for_error.error;
  }
}

void retain(const cudaload_error* error) noexcept {
  if (const ErrorBlock* block = counted(error)) ++block->users;
}

void release(const cudaload_error* error) noexcept {
  const ErrorBlock* block = counted(error);
  if (block != nullptr && --block->users == 0) std::free(const_cast<ErrorBlock*>(block));
}

void keep(const cudaload_error* error) noexcept {
  State& shared = state();
  const platform::Lock lock(shared.mutex);
  if (shared.kept != nullptr) return;
  retain(error);
  shared.kept = error;
}

void keep(const cudaload_failure& failure, const char* file, int line) noexcept {
  if (failure.result == CUDA_SUCCESS || failure.result == CUDA_ERROR_DEINITIALIZED) return;
  const auto or_else = [](const char* text, const char* other) {
    return text != nullptr ? text : other;
  };
  const cudaload_error* error = make_error(
      {driver_api, failure.result, line, 0, or_else(result_name(failure.result), "unknown error"),
       or_else(result_text(failure.result), "no description"), failure.call, file, "",
       or_else(cudaload_explain(failure.result), ""), ""},
      false);
  keep(error);
  release(error);
}  // NOLINT(clang-analyzer-unix.Malloc): it cannot follow the count of users.

const cudaload_error* kept_error(bool forget) noexcept {
  State& shared = state();
  const platform::Lock lock(shared.mutex);
  if (forget) return std::exchange(shared.kept, nullptr);
  retain(shared.kept);
  return shared.kept;
}

}  // namespace cudaload::runtime
