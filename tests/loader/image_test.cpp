// What is said of the images that nvcc writes.
#include "report/image.hpp"

#include "loader/fake_driver.hpp"

using namespace cudaload::report;

namespace {

std::string described(const std::string& name) {
  const auto path = test::build_folder() / "images" / name;
  const std::string bytes = test::read_file(path);
  CHECK(describe_image(image_at(bytes.c_str())) == describe_image(bytes));
  return describe_image(bytes);
}

}  // namespace

TEST_CASE("An image's architectures and PTX version are read from it") {
  if (!std::filesystem::exists(test::build_folder() / "images"))
    SKIP("this needs the CUDA toolkit");
  CHECK(described("sm_75.cubin") == "code for sm_75");
  CHECK(described("sm_75.fatbin") == "code for sm_75");
  CHECK_THAT(
      described("mixed.fatbin"),
      Catch::Matchers::Matches(R"(code for sm_75, code for sm_80, PTX ISA \d\.\d for sm_86)"));
  CHECK_THAT(described("sm_75.ptx"), Catch::Matchers::Matches(R"(PTX ISA \d\.\d for sm_75)"));
}

TEST_CASE("What is no image is not described") {
  for (const char* text : {"", "\x7f", "P", "int main() {}", ".target sm_90\n"}) {
    CHECK(describe_image(image_at(text)).empty());
  }
  CHECK(image_at(nullptr).empty());
}
