// Broken rules, and the words for the objects that they are about.
#pragma once

#include "sim/model/state.hpp"

namespace cudaload::sim::model {

const char* noun(Type type);

/// Such as "stream 3 (device 0, from cuStreamCreate)". Objects are formatted as this.
std::string describe(const Object& object);

/// Such as "stream 3", for a sentence that says enough of it.
std::string name_of(const Stream& stream);

/// Such as "CUDA_ERROR_LAUNCH_FAILED", or the number of an unknown code.
std::string result_name(int code);

Finding make_finding(cudaload_sim_kind kind, const char* call, std::string_view message);

/// Keeps the finding for the test, and prints it if the environment asks for that.
void record(State& state, Finding finding);

void print(const Finding& finding);

/// The finding for a use of an object that has ended, or for a second release of it.
Finding stale_use(const char* call, const Object& object, bool releasing);

/// `when` ends the sentence "nothing released the object".
Finding leak_of(const Object& object, std::string_view when);

/// How often each device's primary context is retained.
std::vector<std::size_t> primary_users(const State& state);

/// What is alive and newer than `after_id`, and the retains beyond `earlier_users`.
std::vector<Finding> list_leaks(const State& state, std::uint64_t after_id = 0,
                                const std::vector<std::size_t>& earlier_users = {});

}  // namespace cudaload::sim::model

template <typename T>
struct fmt::formatter<T, char, std::enable_if_t<std::is_base_of_v<cudaload::sim::model::Object, T>>>
    : fmt::formatter<fmt::string_view> {
  auto format(const T& object, format_context& context) const {
    return formatter<string_view>::format(describe(object), context);
  }
};
