#include "support/spawn.hpp"

#include "platform/windows/win32.hpp"

namespace test {
namespace {

using cudaload::platform::widen;

// Backslashes are doubled only where a quotation mark follows them.
std::wstring command_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    std::size_t backslashes = 0;
    line += '"';
    for (const char c : word) {
      if (c == '"') line.append(backslashes + 1, '\\');
      backslashes = c == '\\' ? backslashes + 1 : 0;
      line += c;
    }
    line.append(backslashes, '\\').append("\" ");
  }
  return widen(line);
}

std::wstring environment_block(const Environment& added) {
  std::wstring block;
  for (const auto& [name, value] : added) block += widen((name + '=').append(value)) + L'\0';
  wchar_t* const inherited = GetEnvironmentStringsW();
  for (const wchar_t* each = inherited; *each != 0; each += wcslen(each) + 1) {
    if (is_inherited(cudaload::platform::narrow(each), added)) block.append(each).push_back(0);
  }
  FreeEnvironmentStringsW(inherited);
  return block;
}

}  // namespace

int spawn(const std::vector<std::string>& words, const Environment& added,
          const TemporaryFolder& streams) {
  SECURITY_ATTRIBUTES inherit{sizeof inherit, nullptr, TRUE};
  const auto open = [&](const char* name) {
    return CreateFileW(widen(streams / name).c_str(), GENERIC_READ | GENERIC_WRITE,
                       FILE_SHARE_READ | FILE_SHARE_WRITE, &inherit, OPEN_ALWAYS, 0, nullptr);
  };
  STARTUPINFOW start{};
  start.cb = sizeof start;
  start.dwFlags = STARTF_USESTDHANDLES;
  start.hStdInput = open("in");
  start.hStdOutput = open("out");
  start.hStdError = open("err");
  PROCESS_INFORMATION child{};
  DWORD status = 127;
  if (CreateProcessW(nullptr, command_line(words).data(), nullptr, nullptr, TRUE,
                     CREATE_UNICODE_ENVIRONMENT, environment_block(added).data(), nullptr, &start,
                     &child) != 0) {
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
  }
  for (HANDLE stream : {start.hStdInput, start.hStdOutput, start.hStdError}) CloseHandle(stream);
  return status > 255 ? 255 : static_cast<int>(status);
}

}  // namespace test
