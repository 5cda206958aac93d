// Each form of each instruction that computes a value, with operands to try it on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace test {

/// How far an approximate result may be from a GPU's: the larger of the two.
struct Tolerance {
  double relative = 0;
  double absolute = 0;

  [[nodiscard]] bool is_exact() const { return relative == 0 && absolute == 0; }
};

struct Form {
  std::string name;
  /// PTX in which # is the name, D is the result, Q a second one that is a predicate, and A, B, C
  /// and E the operands. %slot and %cell are 8 bytes of global and of shared memory.
  std::string code;
  std::vector<std::string> types;  ///< The result's, and then the operands'.
  Tolerance tolerance;
};

const std::vector<Form>& all_forms();

/// A module whose kernel "forms" takes the operands, the results, and how many threads there are.
/// Each thread runs each form once.
std::string module_for(const std::vector<Form>& forms);

constexpr std::size_t most_operands = 4;

/// The operands of each thread in turn. The first pair the types' edge values with each other.
std::vector<std::uint64_t> operands_for(const Form& form, std::uint64_t seed, std::size_t threads);

/// A floating-point result as numbers, of which a pair has two. None for other types.
std::vector<double> numbers_in(const std::string& type, std::uint64_t bits);

/// PTX does not say which NaN an instruction gives, so all become one.
std::uint64_t with_one_nan(const std::string& type, std::uint64_t bits);

}  // namespace test
