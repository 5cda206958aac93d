// Programs that never heard of cudaload, under cudaload-run on a real GPU.

#include "support/hardware.hpp"
#include "trace/support.hpp"

using test::says;

namespace {

using Words = std::vector<std::string>;

test::Outcome run_under(Words options, const Words& command,
                        const test::Environment& environment = {}) {
  options.insert(options.end(), command.begin(), command.end());
  return test::run(test::program("cudaload-run"), options, environment);
}

std::string cudart_program() {
  std::string path = test::program("traced_cudart");
  if (!std::filesystem::exists(path)) test::cannot_run("This needs the CUDA toolkit.");
  return path;
}

Words python(const std::string& module, const std::string& code) {
  const std::string find = "import importlib.util as u; assert u.find_spec('" + module + "')";
  if (test::run_tool("python3", {"-c", find}).status != 0)
    test::cannot_run("Python has no " + module + ".");
  return {"python3", "-c", "import " + module + "\n" + code};
}

void check_traced(const Words& command, const std::string& kernel) {
  const test::TemporaryFolder folder;
  const auto usual = test::run_tool(command[0], {command.begin() + 1, command.end()});
  REQUIRE(usual.status == 0);
  const auto traced = run_under({"--trace", folder / "calls"}, command);
  CHECK(traced.status == 0);
  CHECK(traced.out == usual.out);
  CHECK_THAT(traced.err, !says("cudaload"));
  std::string launches;
  for (const std::string& line : test::lines(test::read_file(folder / "calls"))) {
    if (line.find("cuLaunch") != std::string::npos &&
        line.find("cuGetProcAddress") == std::string::npos)
      launches += line + "\n";
  }
  CHECK_THAT(launches, says(kernel) && says("grid=") && !says("f=0x"));
}

}  // namespace

TEST_CASE("A cudart program gives its usual results, and a trace with its kernel", "[gpu]") {
  test::require_visible_gpu();
  check_traced({cudart_program()}, "f=\"square(int*)\", grid=1x1x1, block=32x1x1");
  CHECK_THAT(run_under({"--leaks"}, {cudart_program()}).err,
             says(", 128 bytes, from cuMemAlloc_v2") && says("at main ("));
}

TEST_CASE("PyTorch gives its usual results, and a trace with its kernels", "[gpu]") {
  test::require_visible_gpu();
  check_traced(
      python("torch",
             "x = torch.arange(64., device='cuda').view(8, 8)\nprint((x @ x).sum().item())"),
      "at::native::reduce_kernel");
}

TEST_CASE("CuPy gives its usual results, and a trace with its kernels", "[gpu]") {
  test::require_visible_gpu();
  check_traced(python("cupy", "print(int((cupy.arange(100) * 3).sum()))"), "cupy_multiply");
}

TEST_CASE("JAX gives its usual results, and a trace with its kernels", "[gpu]") {
  test::require_visible_gpu();
  check_traced(
      python("jax",
             "import os; os.environ['XLA_PYTHON_CLIENT_PREALLOCATE'] = 'false'\n"
             "x = jax.jit(lambda x: (x * 3).sum())(jax.numpy.arange(100))\nprint(x, x.device)"),
      "fusion");
}

TEST_CASE("An injected failure reaches PyTorch as its out-of-memory error", "[gpu]") {
  test::require_visible_gpu();
  const Words allocate = python("torch", "torch.empty(1000, device='cuda')");
  CHECK_THAT(run_under({"--fail", "cuMemAlloc"}, allocate).err, says("torch.OutOfMemoryError"));
}

TEST_CASE("Under cudaload-run, an outdated compat folder no longer gives error 803", "[gpu]") {
  test::require_visible_gpu();
  // NVIDIA's container images have one, and their hosts have a newer driver sooner or later.
  const std::string compat = "/usr/local/cuda/compat";
  const char* path = std::getenv("LD_LIBRARY_PATH");
  const test::Environment outdated = {
      {"LD_LIBRARY_PATH", compat + (path != nullptr ? ":" + std::string(path) : "")}};
  if (test::run(cudart_program(), {}, outdated).out != "error 803\n")
    test::cannot_run("This needs a driver in " + compat + " that is older than the kernel's.");
  const auto rescued = run_under({}, {cudart_program()}, outdated);
  CHECK(rescued.out + rescued.err == "961\n");
}
