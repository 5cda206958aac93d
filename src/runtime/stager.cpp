// Copies between pageable and device memory through pinned buffers. The driver does that with one
// thread, whose memcpy is several times slower than the bus. Here each thread has a lane, and takes
// the next chunk until there is none. The calling thread has the first lane.
#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstring>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "platform/process.hpp"
#include "runtime/driver.hpp"

namespace cudaload::runtime {
namespace {

constexpr std::size_t largest_chunk = std::size_t{2} << 20U;
constexpr std::size_t smallest_chunk = std::size_t{256} << 10U;
constexpr unsigned most_default_lanes = 8;
constexpr unsigned event_without_timing = 2;

// While the device works on one of a lane's buffers, its thread works on the other.
struct Lane {
  void* stream = nullptr;
  std::array<char*, 2> buffers{};
  std::array<void*, 2> events{};
};

struct Chunk {
  std::size_t offset = 0;
  std::size_t bytes = 0;
};

struct Transfer {
  unsigned long long device;
  char* host;
  std::size_t bytes;
  bool to_device;
  std::size_t chunk;
  std::atomic<std::size_t> taken{0};

  Chunk take() {
    const std::size_t offset = taken.fetch_add(chunk);
    return offset < bytes ? Chunk{offset, std::min(chunk, bytes - offset)} : Chunk{};
  }
};

bool mark(const Lane& lane, std::size_t turn, cudaload_failure& failure) {
  return note(failure, driver(cuEventRecord)(lane.events[turn % 2], lane.stream), "cuEventRecord");
}

bool await(const Lane& lane, std::size_t turn, cudaload_failure& failure) {
  return note(failure, driver(cuEventSynchronize)(lane.events[turn % 2]), "cuEventSynchronize");
}

void upload(const Lane& lane, Transfer& transfer, cudaload_failure& failure) {
  for (std::size_t turn = 0;; ++turn) {
    const Chunk chunk = transfer.take();
    char* buffer = lane.buffers[turn % 2];
    if (chunk.bytes == 0 || (turn >= 2 && !await(lane, turn, failure))) return;
    std::memcpy(buffer, transfer.host + chunk.offset, chunk.bytes);
    const int result = driver(cuMemcpyHtoDAsync_v2)(transfer.device + chunk.offset, buffer,
                                                    chunk.bytes, lane.stream);
    if (!note(failure, result, "cuMemcpyHtoDAsync") || !mark(lane, turn, failure)) return;
  }
}

void download(const Lane& lane, Transfer& transfer, cudaload_failure& failure) {
  Chunk arriving;
  for (std::size_t turn = 0;; ++turn) {
    const Chunk next = transfer.take();
    if (next.bytes != 0) {
      const int result = driver(cuMemcpyDtoHAsync_v2)(
          lane.buffers[turn % 2], transfer.device + next.offset, next.bytes, lane.stream);
      if (!note(failure, result, "cuMemcpyDtoHAsync") || !mark(lane, turn, failure)) return;
    }
    if (arriving.bytes != 0) {
      if (!await(lane, turn - 1, failure)) return;
      std::memcpy(transfer.host + arriving.offset, lane.buffers[(turn - 1) % 2], arriving.bytes);
    }
    if (next.bytes == 0) return;
    arriving = next;
  }
}

// After a failure too, nothing is left that could touch the memory later.
void run_lane(const Lane& lane, Transfer& transfer, cudaload_failure& failure) {
  (transfer.to_device ? upload : download)(lane, transfer, failure);
  note(failure, driver(cuStreamSynchronize)(lane.stream), "cuStreamSynchronize");
}

class Stager {
 public:
  /// It may throw std::bad_alloc or std::system_error.
  bool start(unsigned lane_count, cudaload_failure& failure) {
    if (!note(failure, driver(cuCtxGetCurrent)(&context_), "cuCtxGetCurrent") ||
        !note(failure, driver(cuMemHostAlloc)(&pinned_, 2 * largest_chunk * lane_count, 0),
              "cuMemHostAlloc") ||
        !make_event(earlier_work_, failure))
      return false;
    lanes_.resize(lane_count);
    char* next = static_cast<char*>(pinned_);
    for (Lane& lane : lanes_) {
      lane.buffers = {next, next + largest_chunk};
      next += 2 * largest_chunk;
      if (!note(failure, driver(cuStreamCreate)(&lane.stream, non_blocking_stream),
                "cuStreamCreate") ||
          !make_event(lane.events[0], failure) || !make_event(lane.events[1], failure))
        return false;
    }
    for (std::size_t i = 1; i < lanes_.size(); ++i)
      threads_.emplace_back([this, i] { serve(lanes_[i]); });
    return true;
  }

  void copy(Transfer& transfer, void* stream, cudaload_failure& failure) {
    const std::lock_guard one_at_a_time(copying_);
    if (!note(failure, driver(cuEventRecord)(earlier_work_, stream), "cuEventRecord") ||
        !note(failure, driver(cuEventSynchronize)(earlier_work_), "cuEventSynchronize"))
      return;
    transfer.chunk = std::clamp(transfer.bytes / (4 * lanes_.size()) & ~std::size_t{4095},
                                smallest_chunk, largest_chunk);
    std::unique_lock lock(mutex_);
    transfer_ = &transfer;
    failure_ = &failure;
    places_ = std::min(threads_.size(), transfer.bytes / (2 * transfer.chunk));
    for (std::size_t i = 0; i < places_; ++i) offered_.notify_one();
    work(lanes_[0], lock);
    // A thread that has not woken by now is not waited for.
    places_ = 0;
    left_.wait(lock, [this] { return working_ == 0; });
  }

  int stop(bool context_is_alive) {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    offered_.notify_all();
    for (std::thread& thread : threads_) thread.join();
    if (!context_is_alive) return CUDA_SUCCESS;
    cudaload_failure failure{};
    const auto destroy = [&failure](Entry<I32(Ptr)> entry, void* handle) {
      if (handle != nullptr) note(failure, driver(entry)(handle), "");
    };
    for (const Lane& lane : lanes_) {
      for (void* event : lane.events) destroy(cuEventDestroy_v2, event);
      destroy(cuStreamDestroy_v2, lane.stream);
    }
    destroy(cuEventDestroy_v2, earlier_work_);
    destroy(cuMemFreeHost, pinned_);
    return failure.result;
  }

  /// A forked child has none of the threads.
  [[nodiscard]] bool is_inherited() const { return generation_ != platform::fork_generation(); }

 private:
  static bool make_event(void*& event, cudaload_failure& failure) {
    return note(failure, driver(cuEventCreate)(&event, event_without_timing), "cuEventCreate");
  }

  void work(const Lane& lane, std::unique_lock<std::mutex>& lock) {
    ++working_;
    lock.unlock();
    cudaload_failure failure{};
    run_lane(lane, *transfer_, failure);
    lock.lock();
    note(*failure_, failure.result, failure.call);
    if (--working_ == 0) left_.notify_one();
  }

  void serve(const Lane& lane) {
    bool has_context = false;
    std::unique_lock lock(mutex_);
    while (true) {
      offered_.wait(lock, [this] { return stopping_ || places_ != 0; });
      if (stopping_) return;
      --places_;
      // Without it, this thread leaves the chunks to the others.
      has_context = has_context || driver(cuCtxSetCurrent)(context_) == CUDA_SUCCESS;
      if (has_context) work(lane, lock);
    }
  }

  unsigned generation_ = platform::fork_generation();
  void* context_ = nullptr;
  void* pinned_ = nullptr;
  void* earlier_work_ = nullptr;
  std::vector<Lane> lanes_;
  std::vector<std::thread> threads_;
  std::mutex copying_;

  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable left_;
  Transfer* transfer_ = nullptr;
  cudaload_failure* failure_ = nullptr;
  std::size_t places_ = 0;
  std::size_t working_ = 0;
  bool stopping_ = false;
};

Stager* make_stager(unsigned threads, cudaload_failure* failure) {
  if (threads == 0)
    threads = std::clamp(std::thread::hardware_concurrency(), 1U, most_default_lanes);
  std::unique_ptr<Stager> stager;
  try {
    stager = std::make_unique<Stager>();
    if (stager->start(threads, *failure)) return stager.release();
  } catch (const std::bad_alloc&) {
    note(*failure, CUDA_ERROR_OUT_OF_MEMORY, "operator new");
  } catch (const std::system_error&) {
    note(*failure, CUDA_ERROR_OPERATING_SYSTEM, "starting a thread");
  }
  if (stager) stager->stop(true);
  return nullptr;
}

}  // namespace
}  // namespace cudaload::runtime

using namespace cudaload;

cudaload_stager* cudaload_stager_make(unsigned threads, cudaload_failure* failure) {
  return reinterpret_cast<cudaload_stager*>(runtime::make_stager(threads, failure));
}

void cudaload_stager_copy(cudaload_stager* stager, unsigned long long device, void* host,
                          size_t bytes, int to_device, void* stream, cudaload_failure* failure) {
  auto& self = *reinterpret_cast<runtime::Stager*>(stager);
  runtime::Transfer transfer{device, static_cast<char*>(host), bytes, to_device != 0, 0};
  if (!self.is_inherited()) return self.copy(transfer, stream, *failure);
  *failure = {catalogs::CUDA_ERROR_NOT_INITIALIZED, "a staged copy in a forked child"};
}

int cudaload_stager_destroy(cudaload_stager* stager, int context_is_alive) {
  auto* self = reinterpret_cast<runtime::Stager*>(stager);
  if (self->is_inherited()) return catalogs::CUDA_SUCCESS;
  return std::unique_ptr<runtime::Stager>(self)->stop(context_is_alive != 0);
}
