#include "sim/model/arguments.hpp"

#include <algorithm>

#include "sim/ptx/parameters.hpp"

namespace cudaload::sim::model {
namespace {

const char* packed(Call& call, void* const* extra, std::size_t needed) {
  const char* buffer = nullptr;
  std::size_t size = 0;
  for (; extra != nullptr && *extra != nullptr; extra += 2) {
    const std::uint64_t key = number_of(*extra);
    if (key == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) {
      buffer = static_cast<const char*>(extra[1]);
    } else {
      call.require(key == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, "`extra` has an unknown key.");
      size = call.at(static_cast<const std::size_t*>(extra[1]));
    }
  }
  call.require(buffer != nullptr, "the kernel has parameters, but no arguments are given.");
  if (size < needed) call.invalid(compose("the arguments have {} bytes, not {}.", size, needed));
  return buffer;
}

}  // namespace

Arguments::Arguments(Call& call, Parameters parameters, void* const* list, void* const* extra)
    : parameters_(std::move(parameters)) {
  call.require(list == nullptr || extra == nullptr, "the arguments are given in two ways.");
  const std::vector<ptx::Parameter> placed = ptx::lay_out(parameters_);
  size_ = ptx::bytes_of(placed);
  std::size_t alignment = 1;
  for (const ptx::Parameter& each : placed) alignment = std::max(alignment, each.alignment);
  if (size_ == 0) return;
  const char* buffer = list == nullptr ? packed(call, extra, size_) : nullptr;
  bytes_.resize(size_ + alignment);
  void* start = bytes_.data();
  std::size_t room = bytes_.size();
  std::align(alignment, size_, start, room);
  addresses_.reserve(placed.size());
  for (std::size_t i = 0; i < placed.size(); ++i) {
    const char* given =
        list != nullptr ? static_cast<const char*>(list[i]) : buffer + placed[i].offset;
    addresses_.push_back(static_cast<char*>(start) + placed[i].offset);
    std::memcpy(addresses_.back(), &call.at(given), parameters_[i].size);
  }
}

}  // namespace cudaload::sim::model
