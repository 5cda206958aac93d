#include "info/video.hpp"

#include <cudaload/context.hpp>
#include <cudaload/video/capabilities.hpp>
#include <cudaload/video/init.hpp>
#include <set>

namespace cudaload::info {
namespace {

Json describe_model(int ordinal) {
  Json model = {{"device", ordinal}, {"error", nullptr}, {"formats", Json::array()}};
  try {
    CUdevice device = 0;
    CUDALOAD_CHECK(cuDeviceGet(&device, ordinal));
    const CurrentContext context{Device(device)};
    for (const video::Capabilities& limits : video::supported_formats()) {
      model["formats"].push_back({{"codec", name(limits.format.codec)},
                                  {"chroma", name(limits.format.chroma)},
                                  {"bit_depth", limits.format.bit_depth},
                                  {"engines", limits.engines},
                                  {"min_width", limits.min_size.width},
                                  {"min_height", limits.min_size.height},
                                  {"max_width", limits.max_size.width},
                                  {"max_height", limits.max_size.height},
                                  {"max_macroblocks", limits.max_macroblocks}});
    }
  } catch (const Error& error) {
    model["error"] = error.what();
  }
  return model;
}

}  // namespace

Json describe_video(const Options& options, int encode_api, const Json& devices) {
  const Status decode = init_video(0, options);
  // The query needs a context, which is slow to make, so it is asked once for each model.
  Json models = Json::array();
  std::set<std::string> seen;
  for (const Json& device : devices) {
    if (decode &&
        seen.insert(device["name"].dump(-1, ' ', false, Json::error_handler_t::replace)).second) {
      models.push_back(describe_model(device["index"]));
    }
  }
  return {{"decode", describe_status(decode)},
          {"encode", describe_status(init_video_encode(0, options, encode_api))},
          {"models", models}};
}

}  // namespace cudaload::info
