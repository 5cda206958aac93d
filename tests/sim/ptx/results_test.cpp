// The simulator's results beside a GPU's: those recorded on an H200, or those of the one at hand.
// To record them again, run sim_samples on a GPU with the arguments that these tests give it.
#include <catch2/catch_get_random_seed.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <sstream>

#include "sim/ptx/forms.hpp"
#include "sim/ptx/support.hpp"
#include "support/files.hpp"
#include "support/hardware.hpp"

namespace {

using Arguments = std::vector<std::string>;
using Results = std::map<std::string, std::vector<std::uint64_t>>;

Results results_in(const std::string& text) {
  Results results;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string name;
    words >> name >> std::hex;
    for (std::uint64_t value = 0; words >> value;) results[name].push_back(value);
  }
  return results;
}

// A finding would be on stderr.
Results run(const Arguments& arguments, const test::Environment& environment = {}) {
  const test::Outcome outcome = test::run(test::program("sim_samples"), arguments, environment);
  CHECK(outcome.err == "");  // NOLINT(readability-container-size-empty): this shows the text.
  REQUIRE(outcome.status == 0);
  return results_in(outcome.out);
}

Results simulate(const Arguments& arguments) {
  return run(
      arguments,
      {{"CUDALOAD_DRIVER", "sim"}, {"CUDALOAD_SIM_REPORT", "1"}, {"CUDALOAD_SIM_THREADS", "3"}});
}

Results recorded(const std::string& name) {
  return results_in(test::read_file(test::sample_path(name + ".txt")));
}

bool agree(const test::Form& form, std::uint64_t simulated, std::uint64_t real) {
  if (simulated == real || form.tolerance.is_exact()) return simulated == real;
  const std::vector<double> ours = test::numbers_in(form.types[0], simulated);
  const std::vector<double> theirs = test::numbers_in(form.types[0], real);
  return std::equal(ours.begin(), ours.end(), theirs.begin(), [&](double a, double b) {
    if (!std::isfinite(a) || !std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
    return std::abs(a - b) <=
           std::max(form.tolerance.absolute, form.tolerance.relative * std::abs(b));
  });
}

void compare(const test::Form& form, const Results& simulated, const Results& real) {
  const auto& ours = simulated.at(form.name);
  const auto& theirs = real.at(form.name);
  const auto [own, other] =
      std::mismatch(ours.begin(), ours.end(), theirs.begin(), theirs.end(),
                    [&](std::uint64_t a, std::uint64_t b) { return agree(form, a, b); });
  CAPTURE(form.name);
  REQUIRE(ours.size() == theirs.size());
  if (own != ours.end())
    FAIL_CHECK("Result " << own - ours.begin() << std::hex << " is " << *own << ", and on the GPU "
                         << *other);
}

void compare_forms(const Results& simulated, const Results& real) {
  REQUIRE(real.size() == test::all_forms().size());
  for (const test::Form& form : test::all_forms()) compare(form, simulated, real);
}

void compare_kernels(const Results& simulated, const Results& real) {
  REQUIRE(real.size() >= 20);
  REQUIRE(simulated.size() == real.size());
  for (const auto& [name, values] : real) {
    const bool is_approximate = cudaload::support::starts_with(name, "about");
    // A texture's weights have eight bits.
    const double error = !is_approximate                             ? 0
                         : name.find("texture") != std::string::npos ? 0x1p-8
                                                                     : 0x1p-20;
    compare({name, "", {"f32"}, {error, error}}, simulated, real);
  }
}

std::string source_of(const std::string& image) {
  return image.substr(0, image.find_first_of("._"));
}

Arguments kernels_in(const std::string& image) {
  return {"kernels", test::sample(image), test::sample_path(source_of(image) + ".cu")};
}

}  // namespace

TEST_CASE("Each instruction gives the results that were recorded on a GPU") {
  compare_forms(simulate({"forms", "1", "1024", "brief"}), recorded("forms"));
}

TEST_CASE("Each instruction gives a GPU's results for random operands", "[gpu]") {
  test::require_visible_gpu();
  const Arguments arguments{"forms", std::to_string(Catch::getSeed()), "4096"};
  compare_forms(simulate(arguments), run(arguments));
}

TEST_CASE("Compiled kernels give the results that were recorded on a GPU, and no finding") {
  const std::string image = GENERATE("plain.fatbin", "plain_debug.ptx", "plain_clang.ptx",
                                     "libraries.ptx", "libraries_debug.ptx");
  CAPTURE(image);
  Arguments arguments = kernels_in(image);
  arguments.emplace_back("brief");
  compare_kernels(simulate(arguments), recorded(source_of(image)));
}

TEST_CASE("Compiled kernels give a GPU's results", "[gpu]") {
  test::require_visible_gpu();
  const std::string image = GENERATE("plain.fatbin", "libraries.ptx");
  CAPTURE(image);
  compare_kernels(simulate(kernels_in(image)), run(kernels_in(image)));
}
