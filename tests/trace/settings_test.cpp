// The variables' values, and the tables that are written by hand.
#include "trace/settings.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <map>
#include <random>

#include "support/output.hpp"
#include "trace/objects.hpp"

using namespace cudaload::trace;
using test::says;

namespace {

bool matches_slowly(std::string_view pattern, std::string_view name) {
  if (pattern.empty()) return name.empty();
  if (pattern[0] == '*')
    return matches_slowly(pattern.substr(1), name) ||
           (!name.empty() && matches_slowly(pattern, name.substr(1)));
  using cudaload::support::lower_case;
  return !name.empty() && lower_case(pattern[0]) == lower_case(name[0]) &&
         matches_slowly(pattern.substr(1), name.substr(1));
}

}  // namespace

TEST_CASE("A filter's pattern keeps exactly the entry points that it matches") {
  std::mt19937 random(7);
  for (int round = 0; round < 40; ++round) {
    std::string pattern = points[random() % points.size()].symbol;
    for (auto stars = random() % 4; stars != 0; --stars)
      pattern.replace(random() % (pattern.size() + 1), random() % 9, "*");
    CAPTURE(pattern);
    std::vector<bool> expected;
    for (const Point& point : points)
      expected.push_back(matches_slowly(pattern, point.symbol) ||
                         matches_slowly(pattern, point.base));
    CHECK((parse_filter(pattern).shows == expected));
    expected.flip();
    CHECK((parse_filter("-" + pattern).shows == expected));
  }
}

TEST_CASE("A fault takes the codes of its entry point's own library") {
  const auto code = [](const char* rule) { return parse_fault_rules(rule).at(0).code; };
  CHECK(code("cuvidCreateDecoder") == 2);
  CHECK(code("NvEncodeAPICreateInstance") == 10);
  CHECK(code("NvEncodeAPICreateInstance=invalid_version") == 15);
  CHECK(code("nvmlInit") == 20);
  CHECK(code("nvmlInit_v2=NVML_ERROR_GPU_IS_LOST") == 15);
  CHECK(code("nvrtcCompileProgram=compilation") == 6);
  CHECK(code("cuMemAlloc_v1=719") == 719);
}

TEST_CASE("A senseless setting is refused with its cause") {
  CHECK_THROWS_WITH(parse_fault_rules("cuMemAlloc@0"), says("counted from 1"));
  CHECK_THROWS_WITH(parse_fault_rules("cuMemAlloc@"), says("Write a fault as"));
  CHECK_THROWS_WITH(parse_fault_rules("cuMemAlloc@99999999999999999999"), says("Write a fault as"));
  CHECK_THROWS_WITH(parse_fault_rules("cuMemAlloc=0"), says("not the code of an error"));
  CHECK_THROWS_WITH(parse_fault_rules("cuMemAlloc=GPU_IS_LOST"), says("not a result code of cuda"));
  CHECK_THROWS_WITH(parse_fault_rules("cuvidGetVideoSourceState"), says("returns no result code"));
  CHECK_THROWS_WITH(parse_fault_rules("cuMem*"), says("is a pattern"));
  CHECK_THROWS_WITH(parse_filter("cuInit,-x*"), says("\"x*\" is not an entry point"));
  CHECK_THROWS_WITH(parse_filter(std::string(70000, '*')), says("longer than 65536"));
  CHECK_THROWS_WITH(parse_destination(std::string(70000, 'x')), says("longer than 65536"));
}

TEST_CASE("Every call that releases an object is tracked, with one that makes it, or is left out") {
  // Their objects belong to a graph or to the machine, or their handles are passed by address.
  const std::string left_out =
      "cuGraphDestroyNode cuTexRefDestroy cuUserObjectRelease cuLogicalEndpointDestroy "
      "cuLogicalEndpointIdRelease nvmlGpuInstanceDestroy nvmlComputeInstanceDestroy "
      "nvmlSystemEventSetFree nvmlDeviceVgpuForceGspUnload nvJitLinkDestroy nvrtcDestroyProgram "
      "cuGraphReleaseUserObject cuGraphAddMemFreeNode cuGraphMemFreeNodeGetParams "
      "cuEGLStreamConsumerReleaseFrame cuDeviceUnregisterAsyncNotification "
      "cuLogsUnregisterCallback cuD3D10UnregisterResource cuD3D9UnregisterResource "
      "cuD3D9UnregisterVertexBuffer cuGLUnregisterBufferObject "
      "nvmlDeviceFreezeNvLinkUtilizationCounter";
  std::map<const char*, int> kinds;
  for (const Point& point : points) {
    const ObjectRole role = object_role_of(point);
    if (role) kinds[role.family] |= role.noun != nullptr ? 1 : 2;
    const auto has = [&](const char* word) {
      return std::string_view(point.base).find(word) != std::string_view::npos;
    };
    const bool releases =
        has("Destroy") || has("Free") || has("Unload") || has("Release") || has("Unregister");
    CAPTURE(point.symbol);
    if (releases && left_out.find(point.base) == std::string::npos)
      CHECK((role && role.noun == nullptr));
  }
  for (const auto& [family, seen] : kinds) CHECK((seen == 3 ? "" : family) == std::string());
}

TEST_CASE("A percent sign in the working folder's name stays itself") {
  CHECK(with_folder_escaped("/my%project/t.%p.txt", "t.%p.txt") == "/my%%project/t.%p.txt");
  CHECK(with_folder_escaped("/given/%p.txt", "/given/%p.txt") == "/given/%p.txt");
}

TEST_CASE("A graph that a capture is given is lent, and not made") {
  const ObjectRole role = object_role_of(*find_point("cuStreamBeginCaptureToGraph"));
  CHECK((role.lends && role.handle->name == std::string("hGraph")));
  CHECK(role.family == object_role_of(*find_point("cuStreamEndCapture")).family);
}
