// A source file that uses the per-thread default stream, in a program where the others do not.
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include "loader/per_thread.hpp"

#include <cudaload/table.hpp>

namespace per_thread {

CUresult synchronize() { return cuStreamSynchronize(nullptr); }
CUresult copy_through_table() { return cudaload::table().cuMemcpyDtoD(1, 2, 3); }
cudaload::Status load() { return cudaload::load(); }

}  // namespace per_thread
