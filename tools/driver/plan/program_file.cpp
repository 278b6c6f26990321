#include "tools/driver/plan/program_file.h"

#include <algorithm>
#include <map>

#include "isa/base/error.h"
#include "isa/base/file.h"
#include "isa/base/json.h"
#include "isa/base/text.h"
#include "isa/ptx/syntax/limits.h"

namespace tilegauge::driver {

std::string_view withoutLeadingComments(std::string_view text) {
  const auto skipTo = [&](size_t offset) { text.remove_prefix(std::min(offset, text.size())); };
  while (true) {
    skipTo(text.find_first_not_of(" \t\r\n"));
    if (text.starts_with("//")) {
      skipTo(text.find_first_of("\r\n"));
    } else if (text.starts_with("/*")) {
      skipTo(text.find("*/", 2));
      skipTo(2);
    } else {
      return text;
    }
  }
}

uint64_t mostBytesOf(const std::string& file) {
  const std::string extension = extensionOf(file);
  if (extension == ".json" || extension == ".jsonc") return Json::kMaxFileBytes;
  return extension == ".ptx" ? ptx::kMaxTextBytes : kMaxProgramBytes;
}

Language languageOf(const std::string& file, const std::string& bytes) {
  static const std::map<std::string, Language> languages = {{".json", Language::Workload},
                                                            {".jsonc", Language::Workload},
                                                            {".mlir", Language::Mlir},
                                                            {".mlirbc", Language::Mlir},
                                                            {".ptx", Language::Ptx}};
  static const std::map<std::string, std::string> cures = {
      {".cu", "CUDA source where PTX is needed; compile it with `nvcc -ptx -lineinfo`"},
      {".cubin", "machine code where PTX is needed; compile the source with `nvcc -ptx -lineinfo`"},
      {".py",
       "Python where PTX or MLIR is needed; for a Triton kernel, save the compiled kernel's asm[\"ptx\"]"},
      {".npy", "an array where a program or a workload is needed; name it in a workload's \"buffers\""},
      {".onnx", "a model where MLIR is needed; export it to TOSA or linalg"},
      {".tflite", "a model where MLIR is needed; export it to TOSA or linalg"}};
  const std::string extension = extensionOf(file);
  if (languages.contains(extension)) return languages.at(extension);
  if (cures.contains(extension)) throw InputError({file}, cures.at(extension));
  const std::string text = decodeText(bytes, file);
  if (!text.starts_with("ML\xefR") && text.find('\0') != std::string::npos) {
    throw InputError({file}, "a binary file where a workload, PTX, or MLIR as text or bytecode, is needed");
  }
  const std::string_view start = withoutLeadingComments(text);
  if (start.starts_with('{') && !start.starts_with("{-#")) return Language::Workload;
  return start.starts_with('.') ? Language::Ptx : Language::Mlir;
}

ProgramFile openProgram(const std::string& file, std::string bytes) {
  const Language language = languageOf(file, bytes);
  if (language == Language::Workload)
    throw InputError({file}, "JSON where a program, in MLIR or PTX, is needed");
  std::string text = decodeText(std::move(bytes), file);
  if (language == Language::Ptx) return {file, std::move(text)};
  return {file, "", compiler::Source(text, file)};
}

}  // namespace tilegauge::driver
