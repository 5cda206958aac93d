#include <cudaload/sim.hpp>
#include <future>
#include <memory>

#include "add_ptx.hpp"
#include "support.hpp"
#include "support/files.hpp"

using namespace cudaload;
using test::download;
using test::ptx;
using test::says;

namespace {

// A kernel read(texture, float* out) that stores what one instruction fetches.
Module texture_reader(const std::string& fetch) {
  return Module::load(ptx(R"(.visible .entry read(.param .u64 object, .param .u64 out) {
    .reg .b64 %object, %out;
    .reg .f32 %r, %g, %b, %a;
    ld.param.u64 %object, [object];
    ld.param.u64 %out, [out];)" +
                          fetch + "; st.f32 [%out], %r; ret; }"));
}

template <typename Object>
float sample(const Object& object, const std::string& fetch) {
  const Module code = texture_reader(fetch);
  const DeviceBuffer<float> out(1);
  code.kernel("read").launch({1, 1}, object, out);
  return read_value(out);
}

}  // namespace

SHARED_CASE("A stream has the flags and priority that it was given") {
  const PriorityRange range = ContextView::current().stream_priority_range();
  CHECK(range.greatest < range.least);
  const Stream urgent(CU_STREAM_NON_BLOCKING, range.greatest);
  CHECK(urgent.flags() == CU_STREAM_NON_BLOCKING);
  CHECK(urgent.priority() == range.greatest);
  CHECK(urgent.context().get() == ContextView::current().get());
  CHECK(Stream().flags() == CU_STREAM_DEFAULT);
}

SHARED_CASE("A stream waits for an event, and unfinished work is no error") {
  const Stream first;
  const Stream second;
  const Event start;
  const Event done;
  std::promise<void> gate;
  std::vector<int> order;
  start.record(first);
  first.launch_host_function([&order, opened = gate.get_future()] {
    opened.wait();
    order.push_back(1);
  });
  done.record(first);
  second.wait(done);
  second.launch_host_function([&order] { order.push_back(2); });
  CHECK_FALSE(second.query());
  CHECK_FALSE(done.query());
  gate.set_value();
  CHECK(elapsed_milliseconds(start, done) > 0);
  second.synchronize();
  CHECK(second.query());
  CHECK(done.query());
  CHECK(order == std::vector<int>{1, 2});
  CHECK_SAYS("must be recorded", elapsed_milliseconds(start, Event()));
  test::forget_findings();
}

SHARED_CASE("A callback is freed once it has run, and what it throws is kept") {
  const auto token = std::make_shared<int>();
  const Stream stream;
  stream.launch_host_function([token] { throw std::runtime_error("no luck"); });
  stream.synchronize();
  CHECK(token.use_count() == 1);
  CHECK_THAT(take_error().what(), says("host callback") && says("no luck"));
}

SHARED_CASE("A kernel takes buffers, spans, pointers and values") {
  const Module code = Module::load(add_ptx);
  const Kernel add = code.kernel(std::string("add"));
  const Stream stream;
  const DeviceBuffer<float> a(300);
  const DeviceBuffer<float> sum(300);
  fill(a, 1.5F);
  fill(sum, 0);
  add.launch({blocks_for(300, 128), 128, 0, stream}, sum, a.view(), a.data(), 300U);
  CHECK(add.launch({blocks_for(0, 128), 128}, sum, sum, sum, 300U));
  add.launch({{1, 1, 1}, 32}, sum.subspan(299), a.get(), sum.first(1), 1);
  std::vector<float> expected(300, 3.0F);
  expected.back() = 4.5F;
  CHECK(download(sum) == expected);

  CHECK(add.attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK) == 1024);
  add.set_attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1000);
  CHECK(add.attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) == 1000);
  CHECK(add.set_cache_config(CU_FUNC_CACHE_PREFER_L1));
  CHECK_SAYS("add with a grid of 1 x 1 x 1, blocks of 2048", add.launch({1, 2048}, a, a, a, 0U));
  CHECK_SAYS("grid of 4294967295", add.launch({(1ULL << 32U) + 1, 1}, a, a, a, 0U));
  CHECK_SAYS("4294967297 shared", add.launch({1, 1, (1ULL << 32U) + 1}, a, a, a, 0U));
  test::forget_findings();
}

SHARED_CASE("A cooperative launch fills the device as its occupancy says") {
  const Module code = Module::load(test::kernels_ptx);
  const Kernel bump = code.kernel("bump");
  const Occupancy best = bump.max_potential_block_size(0, 128);
  const int blocks = best.min_grid_size;
  const int threads = best.block_size;
  CHECK(threads <= 128);
  CHECK(blocks == bump.max_active_blocks(threads) * Device::current().properties().multiprocessors);
  bump.launch_cooperative({blocks, threads}, 1U);
  CHECK(read_value(code.global<int>("counter")) == 5 + blocks * threads);
  CHECK(ERROR_OF(bump.launch_cooperative({blocks + 1, threads}, 1U)) ==
        CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
  test::forget_findings();
}

SHARED_CASE("A module loads from text without a final zero or from a file, and has globals") {
  const test::TemporaryFolder folder;
  test::write_file(folder / "kernels.ptx", test::kernels_ptx);
  const std::string followed = test::kernels_ptx + std::string("not PTX");
  const std::string_view unterminated(followed.data(), std::strlen(test::kernels_ptx));
  for (const Module& code :
       {Module::load(unterminated), Module::load_file(folder / "kernels.ptx", {1, 32, true})}) {
    const DeviceSpan<unsigned> counter = code.global<unsigned>("counter");
    CHECK(read_value(counter) == 5);
    write_value(counter, 10);
    code.kernel("bump").launch({2, 3}, 2U);
    CHECK(read_value(counter) == 22);
    CHECK_SAYS("\"absent\"", code.kernel("absent"));
    CHECK_SAYS("\"absent\"", code.global<int>("absent"));
    CHECK_SAYS("has 4 bytes", code.global<double>("counter"));
  }
}

SHARED_CASE("Code that cannot be loaded is an error with the cause or the compiler's log") {
  const test::TemporaryFolder folder;
  const Error invalid = ERROR_OF(Module::load(ptx(".visible .entry broken(.param .u32 a {}")));
  CHECK(invalid == CUDA_ERROR_INVALID_PTX);
  CHECK_THAT(invalid.note(), says("line 4"));
  CHECK_SAYS("absent.ptx: No such file", Module::load_file(folder / "absent.ptx"));
  CHECK_SAYS(folder.path(), Module::load_file(folder.path()));
  CHECK_SAYS("is empty", Module::load(std::string()));
  CHECK_SAYS("is cut off", Module::load(std::string("\177ELF")));
  CHECK_SAYS("is cut off",
             Module::load(std::vector<std::uint32_t>{0xba55ed50, 0x100001, 9, 0, 0, 0}));
  test::forget_findings();
}

SHARED_CASE("The linker joins PTX into a cubin, and names what is missing") {
  const std::string caller = ptx(R"(.extern .func (.param .u32 result) answer();
    .visible .entry ask(.param .u64 out) {
      .reg .b64 %out; .reg .b32 %value; .param .u32 result;
      call (result), answer, ();
      ld.param.u32 %value, [result]; ld.param.u64 %out, [out]; st.u32 [%out], %value; ret; })");
  const test::TemporaryFolder folder;
  test::write_file(folder / "answer.ptx", ptx(R"(.visible .func (.param .u32 result) answer() {
      st.param.u32 [result], 42; ret; })"));
  Linker first;
  first.add_ptx(caller);
  const Linker linker = Linker::adopt(first.release());
  linker.add_file(CU_JIT_INPUT_PTX, folder / "answer.ptx");
  const HostSpan<const char> cubin = linker.complete();
  const Module code = Module::load(cubin);
  const DeviceBuffer<int> out(1);
  code.kernel("ask").launch({1, 1}, out);
  CHECK(read_value(out) == 42);
  for (std::size_t size = 4; size < cubin.size(); size += 97)
    CHECK_SAYS("is cut off", Module::load(cubin.first(size)));

  const Linker lacking;
  lacking.add_ptx(caller);
  CHECK_SAYS("answer", lacking.load());
  CHECK_SAYS("line 4", Linker().add_ptx(ptx("nonsense"), "bad.ptx"));
  test::forget_findings();
}

SHARED_CASE("Textures read arrays, levels and memory, and surfaces write arrays") {
  const std::vector<float> texels{1, 2, 3, 4};
  const std::string at_1_1 = "tex.2d.v4.f32.f32 {%r, %g, %b, %a}, [%object, {1.0, 1.0}]";
  Array array(array_of<float>(2, 2, 0, CUDA_ARRAY3D_SURFACE_LDST));
  copy(array, texels);
  CHECK(sample(Texture(array), at_1_1) == 4);
  CHECK(sample(Texture(array, {CU_TR_FILTER_MODE_LINEAR}), at_1_1) == 2.5F);
  CHECK(sample(Surface(array), "mov.f32 %r, 9.0; sust.b.2d.b32.trap [%object, {4, 1}], {%r}") == 9);
  const Texture outlasting(array);
  array.close();
  CHECK(sample(outlasting, at_1_1) == 9);

  const PitchedBuffer<std::uint8_t> rows(2, 2);
  fill(rows, 255);
  CHECK(sample(Texture(rows, {CU_TR_FILTER_MODE_POINT, CU_TR_ADDRESS_MODE_CLAMP, false, true}),
               at_1_1) == 1);
  const DeviceBuffer<float> linear(4);
  copy(linear, texels);
  CHECK(sample(Texture(linear, {}, 2), "tex.1d.v4.f32.s32 {%r, %g, %b, %a}, [%object, {1}]") == 3);
  CHECK_SAYS("3 channels", Texture(linear, {}, 3));
  CHECK_SAYS("0 channels", Texture(linear, {}, 0));
  CHECK_SAYS("0 channels", Texture(rows, {}, 0));

  const MipmappedArray levels(array_of<float>(4, 4), 3);
  CHECK(levels.level(1).extent().width == 2);
  copy(levels.level(1), texels);
  CHECK(sample(Texture(levels),
               "tex.level.2d.v4.f32.f32 {%r, %g, %b, %a}, [%object, {0.75, 0.25}], 1.0") == 2);
  if (test::simulated()) CHECK(sim::take_findings().empty());
  CHECK_SAYS("Level 3", levels.level(3));
  test::forget_findings();
}

SIMULATOR_CASE("A texture refuses the settings that would be ignored") {
  const PitchedBuffer<int> wide(8, 8);
  const DeviceBuffer<float> linear(8);
  constexpr auto point = CU_TR_FILTER_MODE_POINT;
  CHECK_SAYS("these have 32", Texture(wide, {point, CU_TR_ADDRESS_MODE_CLAMP, false, true}));
  CHECK_SAYS("filter needs floats", Texture(wide, {CU_TR_FILTER_MODE_LINEAR}));
  CHECK_SAYS("need normalized_coordinates", Texture(wide, {point, CU_TR_ADDRESS_MODE_WRAP}));
  CHECK_SAYS("read by index", Texture(linear, {CU_TR_FILTER_MODE_LINEAR}));
}

SHARED_CASE("A texture refuses to normalize an array of 32-bit integers") {
  const Sampling normalized{CU_TR_FILTER_MODE_POINT, CU_TR_ADDRESS_MODE_CLAMP, false, true};
  CHECK_SAYS("these have 32", Texture(Array(array_of<unsigned>(8, 8)), normalized));
  CHECK_SAYS("these have 32", Texture(MipmappedArray(array_of<int>(8, 8), 2), normalized));
  CHECK(Texture(Array(array_of<short>(8, 8)), normalized));
}

SHARED_CASE("A graph replays kernels and callbacks, and frees the callbacks when it ends") {
  const Module code = Module::load(test::kernels_ptx);
  const Kernel bump = code.kernel("bump");
  const Stream stream;
  const auto calls = std::make_shared<std::atomic<int>>(0);
  Graph graph = Graph::capture(stream, [&] {
    bump.launch({1, 1, 0, stream}, 10U);
    stream.launch_host_function([calls] { ++*calls; });
  });
  CHECK(graph.node_count() == 2);
  GraphExec replay = graph.instantiate();
  graph.close();
  replay.upload(stream);
  for (int i = 0; i < 3; ++i) replay.launch(stream);
  stream.synchronize();
  CHECK(read_value(code.global<int>("counter")) == 35);
  CHECK(*calls == 3);
  replay.close();
  CHECK(test::becomes_unique(calls));
}

SHARED_CASE("A capture that fails leaves the stream usable, and leaks no buffer that ended in it") {
  const Stream stream;
  CHECK_THROWS_AS(Graph::capture(stream, [] { throw std::logic_error("no"); }), std::logic_error);
  CHECK_FALSE(Graph::capture(stream, [] { return false; }));
  CHECK(ERROR_OF(Graph::capture(stream, [&] { stream.synchronize(); })) ==
        CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  DeviceBuffer<int> doomed(1);
  const CUdeviceptr address = doomed.get();
  CHECK(Graph::capture(stream, [&] { doomed = {}; }));
  CHECK(pointer_attributes(address).kind == MemoryKind::unknown);
  CHECK(stream.synchronize());
  test::forget_findings();
}
