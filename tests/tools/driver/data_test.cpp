#include <rapidcheck.h>

#include <cmath>

#include "tests/support/resource_limit.h"
#include "tests/tools/driver/programs.h"
#include "tools/driver/data/contents.h"
#include "tools/driver/data/output.h"

namespace tilegauge::driver {
namespace {

using enum ElementType;
using testing::ElementsAre;
using testing::HasSubstr;
using namespace std::string_literals;
namespace fs = std::filesystem;

std::string npyRefusal(const std::string& bytes, std::optional<ElementType> wanted = {}) {
  return refusalOf([&] { readNpy(bytes, "a.npy", wanted); });
}

TEST(Npy, FortranOrderBecomesCOrder) {
  const Tensor tensor =
      readNpy(npyFile("|u1", "(2, 3, 2)", "\0\6\2\10\4\12\1\7\3\11\5\13"s, "True"), "a.npy");
  EXPECT_EQ(toString(tensor.type), "2x3x2xu8");
  EXPECT_THAT(valuesOf(tensor), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
}

TEST(Npy, BigEndianIsSwapped) {
  EXPECT_THAT(valuesOf(readNpy(npyFile(">f4", "(2,)", "\x3f\xc0\0\0\xc0\0\0\0"s), "a.npy")),
              ElementsAre(1.5, -2));
}

TEST(Npy, LaterVersionsAndOtherSpellingsOfTheHeader) {
  const std::string header = R"({"shape":(1L,),"fortran_order":False,"descr":"i2"})";
  for (const char version : {'\2', '\3'}) {
    const std::string bytes =
        "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) + "\0\0\0"s + header + "\xff\xff";
    EXPECT_THAT(valuesOf(readNpy(bytes, "a.npy")), ElementsAre(-1));
  }
}

TEST(Npy, ScalarsAndEmptyArrays) {
  EXPECT_EQ(toString(readNpy(npyFile("|b1", "()", "\1"), "a.npy").type), "i1");
  EXPECT_EQ(toString(readNpy(npyFile("<f8", "(3, 0)", "", "True"), "a.npy").type), "3x0xf64");
}

TEST(Npy, TheProgramSaysWhichBitsAreNarrowFloats) {
  for (const char* description : {"<V2", "|V2", "<u2"}) {
    EXPECT_THAT(valuesOf(readNpy(npyFile(description, "(1,)", "\xc0\x3f"), "a.npy", BF16)), ElementsAre(1.5));
  }
  EXPECT_THAT(valuesOf(readNpy(npyFile("<u2", "(1,)", "\xc0\x3f"), "a.npy")), ElementsAre(0x3fc0));
  EXPECT_THAT(valuesOf(readNpy(npyFile("<V1", "(1,)", "<"), "a.npy", F8E4M3)), ElementsAre(1.5));
  EXPECT_THAT(valuesOf(readNpy(npyFile("<f1", "(1,)", "<"), "a.npy")), ElementsAre(1));
  EXPECT_THAT(npyRefusal(npyFile("<V1", "(1,)", "<")), HasSubstr("which fp8"));
  EXPECT_THAT(npyRefusal(npyFile("<i2", "(1,)", "ab"), BF16), HasSubstr("bits of bf16 or integers"));
}

TEST(Npy, RefusesOtherFilesByName) {
  EXPECT_THAT(npyRefusal(npyFile("|O", "(1,)", "\x80")), HasSubstr("pickle"));
  EXPECT_THAT(npyRefusal("PK\3\4"), HasSubstr(".npz"));
  EXPECT_THAT(npyRefusal(npyFile("<c8", "(1,)", "12345678")), HasSubstr("'<c8'"));
  EXPECT_THAT(npyRefusal(npyFile("<f4", "(2,)", "1234")),
              HasSubstr("4 bytes of values where 2xf32 needs 8; the file is cut short"));
  EXPECT_THAT(npyRefusal(npyFile("|u1", "(1,)", "12")), HasSubstr("save one array"));
  EXPECT_THAT(npyRefusal(npyFile("<f4", "(4294967296, 4294967296)", "")), HasSubstr("cut short"));
  EXPECT_THAT(npyRefusal(npyFile("<f4", "(-1,)", "")), HasSubstr("where a size is needed"));
}

TEST(Npy, TheHeaderIsNumPys) {
  const std::string header = npyHeader({BF16, {3}});
  EXPECT_EQ(header.size(), 128);
  EXPECT_THAT(header, testing::StartsWith(
                          "\x93NUMPY\1\0v\0{'descr': '<V2', 'fortran_order': False, 'shape': (3,), }  "s));
  EXPECT_EQ(header.back(), '\n');
}

TEST(Npy, WhatIsWrittenReadsBackAndDamageIsSurvived) {
  EXPECT_TRUE(rc::check([](uint64_t seed, char byte) {
    const auto type = static_cast<ElementType>(*rc::gen::inRange(0, 15));
    const auto shape = *rc::gen::container<Shape>(*rc::gen::inRange(0, 4), rc::gen::inRange<int64_t>(0, 5));
    const Tensor tensor = toTensor({{type, shape}, Buffer::Random{seed}});
    std::string bytes = npyHeader(tensor.type) + rawBytes(tensor.data);
    const Tensor read = readNpy(bytes, "a.npy", type);
    RC_ASSERT(read.type == tensor.type && read.data == tensor.data);
    RC_ASSERT(
        npyRefusal(bytes.substr(0, *rc::gen::inRange<size_t>(0, bytes.size())), type).starts_with("a.npy: "));
    bytes[*rc::gen::inRange(0, 70)] = byte;
    const std::string answer = npyRefusal(bytes, type);
    RC_ASSERT(answer == "accepted" || answer.starts_with("a.npy: "));
  }));
}

class Contents : public testing::Test {
 protected:
  Tensor load(const std::string& fields, const std::optional<TensorType>& hint = {}) {
    const std::string text = R"({"program": "p", "calls": [{}], "buffers": {"x": {)" + fields + "}}}";
    return toTensor(makeBuffer(readWorkload(text, "w.json", "").buffers.at(0), hint, verdict));
  }

  std::string refusal(const std::string& fields, const std::optional<TensorType>& hint = {}) {
    return refusalOf([&] { load(fields, hint); });
  }

  Scratch scratch;
  Verdict verdict;
};

TEST_F(Contents, AFileOfAnotherTypeIsConvertedWithAWarning) {
  put("a.npy", npyFile("<f8", "(2,)", rawBytes<double>({0.1, 2})));
  EXPECT_THAT(valuesOf(load(R"("file": "a.npy")")), ElementsAre(0.1, 2));
  EXPECT_TRUE(verdict.findings.empty());
  EXPECT_THAT(valuesOf(load(R"("file": "a.npy")", TensorType{F32, {2}})), ElementsAre(0.1F, 2));
  ASSERT_EQ(verdict.findings.size(), 1);
  EXPECT_EQ(verdict.findings[0].rule, "input.converted");
  EXPECT_THAT(verdict.findings[0].message, HasSubstr("1 of 2 values rounded"));
}

TEST_F(Contents, AConversionThatLosesAValueIsRefused) {
  put("a.npy", npyFile("<i8", "(1, 2)", rawBytes<int64_t>({-128, 70000})));
  EXPECT_THAT(valuesOf(load(R"("file": "a.npy", "dtype": "i32")")), ElementsAre(-128, 70000));
  EXPECT_THAT(refusal(R"("file": "a.npy", "dtype": "i8")"),
              HasSubstr("element [0, 1] of a.npy is 70000, which does not fit"));
  EXPECT_THAT(refusal(R"("file": "a.npy", "dtype": "u32")"), HasSubstr("is -128"));
  EXPECT_THAT(refusal(R"("file": "a.npy", "dtype": "f16")"), HasSubstr("up to 65504"));
}

TEST_F(Contents, RawBytesSettleOneDynamicSize) {
  put("a.bin", rawBytes<int16_t>({1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(toString(load(R"("file": "a.bin", "dtype": "i16")").type), "6xi16");
  EXPECT_EQ(toString(load(R"("file": "a.bin")", TensorType{I16, {kDynamicSize, 2}}).type), "3x2xi16");
  EXPECT_THAT(refusal(R"("file": "a.bin")"), HasSubstr("needs a 'dtype'"));
  EXPECT_THAT(refusal(R"("file": "a.bin", "dtype": "f32", "shape": [4])"),
              HasSubstr("12 raw bytes where buffer 'x', which is 4xf32, needs 16"));
}

TEST_F(Contents, TextIsNotTakenForRawBytes) {
  put("a.csv", "1,2\n");
  put("a.npy", "1,2\n");
  EXPECT_THAT(refusal(R"("file": "a.csv", "dtype": "f32")"), HasSubstr("numpy.save"));
  EXPECT_THAT(refusal(R"("file": "a.npy", "dtype": "f32")"), HasSubstr("not a .npy file"));
}

TEST_F(Contents, ADeclaredShapeMayFlattenAFileButNotTransposeIt) {
  put("a.npy", npyFile("|u1", "(2, 3)", "abcdef"));
  EXPECT_EQ(toString(load(R"("file": "a.npy", "shape": [6])").type), "6xu8");
  EXPECT_THAT(refusal(R"("file": "a.npy", "shape": [3, 2])"), HasSubstr("2x3 where 3x2 is needed"));
}

TEST_F(Contents, NumbersMustFitTheirType) {
  EXPECT_THAT(valuesOf(load(R"("dtype": "f16", "init": ["-inf", 0.5, true])")),
              ElementsAre(-INFINITY, 0.5, 1));
  EXPECT_EQ(rawBytes(load(R"("dtype": "u64", "shape": [], "init": 18446744073709551615)").data),
            std::string(8, '\xff'));
  EXPECT_THAT(refusal(R"("dtype": "u8", "shape": [1], "init": -1)"),
              HasSubstr("-1 does not fit u8, which holds integers from 0 to 255"));
  EXPECT_THAT(refusal(R"("dtype": "i32", "shape": [3], "init": [1, 2])"), HasSubstr("2 values where"));
  EXPECT_THAT(refusal(R"("init": 0)", TensorType{F32, {kDynamicSize}}), HasSubstr("needs a 'shape'"));
}

TEST_F(Contents, TheExpectedFileCanGiveTheType) {
  put("a.npy", npyFile("<i2", "(1, 1)", "ab"));
  EXPECT_EQ(toString(load(R"("expect": "a.npy")").type), "1x1xi16");
}

TEST(Output, KeepsALinkAndItsTargetsMode) {
  const Scratch scratch;
  put("real", "old");
  fs::permissions("real", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real", "link");
  writeFile("link", {"ne", "w"});
  EXPECT_TRUE(fs::is_symlink("link"));
  EXPECT_EQ(contentsOf("real"), "new");
  EXPECT_EQ(fs::status("real").permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(std::distance(fs::directory_iterator("."), {}), 2);
}

TEST(Output, ASetMayHaveMoreFilesThanCanBeOpen) {
  const Scratch scratch;
  const ResourceLimit few(RLIMIT_NOFILE, 40);
  OutputSet files;
  for (int i = 0; i < 100; ++i) files.add(std::to_string(i), {"file ", std::to_string(i)});
  EXPECT_FALSE(fs::exists("99"));
  files.commit();
  EXPECT_EQ(contentsOf("99"), "file 99");
  EXPECT_EQ(std::distance(fs::directory_iterator("."), {}), 100);
}

TEST(Output, RefusesAnInputUnderAnyName) {
  const Scratch scratch;
  put("in/x.npy", "mine");
  fs::create_directory_symlink("in", "link");
  EXPECT_THAT(refusalOf([] { prepareOutput("link/x.npy", {"in/x.npy"}); }),
              HasSubstr("would replace an input"));
  EXPECT_EQ(refusalOf([] { prepareOutput("link/y.npy", {"in/x.npy"}); }), "accepted");
  EXPECT_THAT(refusalOf([] { prepareOutput("in/x.npy/y.npy", {}); }), HasSubstr("cannot write"));
  EXPECT_THAT(refusalOf([] { prepareOutput("in", {}); }), HasSubstr("Is a directory"));
  EXPECT_EQ(std::distance(fs::directory_iterator("in"), {}), 1);
}

}  // namespace
}  // namespace tilegauge::driver
