#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include "stream_calls.hpp"

void test::call_with_per_thread_stream(const cudaload::Stream& stream) { call_everything(stream); }
