# Writes the bitcode in INPUT as the definition of mathLibrary() in OUTPUT.
file(READ ${INPUT} hex HEX)
string(LENGTH "${hex}" digits)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
file(WRITE ${OUTPUT} "#include <string_view>
namespace tilegauge::compiler {
std::string_view mathLibrary() {
  alignas(4) static constexpr char kBitcode[] = \"${bytes}\";
  return {kBitcode, ${digits} / 2};
}
}
")
