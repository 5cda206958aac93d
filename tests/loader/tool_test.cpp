#include "loader/info.hpp"

using nlohmann::json;
using test::says;

namespace {

test::Outcome tool(const std::vector<std::string>& arguments,
                   const test::Environment& environment = {{"CUDALOAD_DRIVER", "none"}}) {
  return test::run(test::program("cudaload-info"), arguments, environment);
}

}  // namespace

TEST_CASE("The tool's JSON has the documented keys, with a driver and without") {
  const auto without = test::info({{"CUDALOAD_DRIVER", "none"}});
  CHECK(without["usable"] == false);
  CHECK(without["reason"] == "no_driver");
  CHECK(without.at("driver").is_null());
  CHECK_THAT(without["message"], says("CUDALOAD_DRIVER"));

  const auto with = test::info({}, {"--driver", test::fake("small_driver")});
  CHECK(with["reason"] == "ok");
  CHECK(with["driver"]["path"] == test::fake("small_driver"));
  CHECK(with["driver"]["version"] == 13000);
  CHECK(with["devices"].size() == 1);
}

TEST_CASE("The tool's summary fits one screen, however many devices there are") {
  const auto outcome =
      tool({}, {{"CUDALOAD_DRIVER", test::fake("small_driver")}, {"FAKE_DEVICES", "64"}});
  CHECK(outcome.status == 0);
  CHECK(test::lines(outcome.out).size() <= 24);
  CHECK_THAT(outcome.out, says("usable") && says("CUDA 13.0") && says("56 more"));
}

TEST_CASE("The tool filters entry points by name or state") {
  const test::Environment environment = {{"CUDALOAD_DRIVER", test::fake("recording_driver")},
                                         {"CUDALOAD_MAX_VERSION", "12020"}};
  const auto listed = [&](const std::string& filter) {
    return test::info(environment, {"--entry-points", filter})["entry_points"];
  };
  const json created = listed(" CUCTXCREATE");
  REQUIRE(created.size() == 4);
  CHECK(created[0]["symbol"] == "cuCtxCreate");
  CHECK(created[3] == json{{"name", "cuCtxCreate"},
                           {"symbol", "cuCtxCreate_v4"},
                           {"library", "cuda"},
                           {"since", 12050},
                           {"adapted_since", 3020},
                           {"state", "adapted"}});
  const json adapted = listed("Adapted");
  CHECK(std::count_if(adapted.begin(), adapted.end(), [](const json& entry) {
          return entry["library"] == "cuda";
        }) == test::info(environment)["entry_point_counts"]["adapted"]);
  CHECK(test::lines(tool({"--entry-points"}).out).size() > 700);
  CHECK_THAT(tool({"--entry-points", "zzz"}).out, says("No entry point matches"));
}

TEST_CASE("A setting that makes no sense is reported by name, and no driver is loaded") {
  for (const auto& [name, value] :
       test::Environment{{"CUDALOAD_MAX_VERSION", "twelve"}, {"CUDALOAD_HIDE", "cuMemAloc"}}) {
    const auto report =
        test::info({{"CUDALOAD_DRIVER", test::fake("small_driver")}, {name, value}});
    CHECK(report["reason"] == "bad_setting");
    CHECK(report["driver"].is_null());
    CHECK_THAT(report["message"], says(name) && says(value));
  }
  CHECK_THAT(tool({}, {{"CUDALOAD_LOG", "loud"}}).err, says("CUDALOAD_LOG is \"loud\""));
  CHECK(tool({}, {{"CUDALOAD_LOG", " Off"}}).err.empty());
}

TEST_CASE("Text from outside stays text in JSON, in the summary and in the log") {
  const test::Environment environment = {{"CUDALOAD_DRIVER", "/a\"\n\x1b[2J%s\xff/b"},
                                         {"CUDALOAD_LOG", "1"}};
  const auto as_text = tool({}, environment);
  CHECK_THAT(as_text.out + as_text.err, !says("\x1b") && says("\\x0a\\x1b[2J%s"));
  for (const auto& line : test::lines(as_text.err)) CHECK(line.rfind("cudaload: ", 0) == 0);
  CHECK(json::parse(tool({"--json"}, environment).out)["usable"] == false);
}

TEST_CASE("Bad usage gives status 2") {
  for (const std::vector<std::string>& arguments : {std::vector<std::string>{"--nonsense"},
                                                    {"--needs", "--entry-points"},
                                                    {"--needs", "/absent"}}) {
    const auto outcome = tool(arguments);
    CHECK(outcome.status == 2);
    CHECK_FALSE(outcome.err.empty());
  }
  CHECK(tool({"--help"}).status == 0);
}
