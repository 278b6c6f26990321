#include "isa/base/output_file.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <set>

#include "tests/support/resource_limit.h"
#include "tests/support/scratch.h"

namespace tilegauge {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
namespace fs = std::filesystem;

constexpr uid_t kNobody = 65534;

class Outputs : public testing::Test {
 protected:
  Outputs() { put("report", "old"); }

  static void save(const std::string& path, const std::string& bytes) {
    OutputFile file(path);
    file.write(bytes);
    file.commit();
  }

  static std::set<std::string> names() {
    std::set<std::string> all;
    for (const auto& entry : fs::directory_iterator(".")) all.insert(entry.path().filename());
    return all;
  }

  static void expectUntouched() {
    EXPECT_EQ(contentsOf("report"), "old");
    EXPECT_THAT(names(), ElementsAre("report"));
  }

  static std::string receive(int descriptor) {
    std::array<char, 16> bytes{};
    const ssize_t count = read(descriptor, bytes.data(), bytes.size());
    return {bytes.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))};
  }

  Scratch scratch_;
};

TEST_F(Outputs, PiecesOfAnySizeAppearAtTheCommit) {
  std::string whole;
  OutputFile opened("report");
  OutputFile file = std::move(opened);
  for (const size_t size : {0, 1, 100'000, 200'000, 1'000'000, 7}) {
    const std::string piece(size, static_cast<char>('a' + size % 23));
    file.write(piece);
    whole += piece;
  }
  EXPECT_EQ(contentsOf("report"), "old");
  file.commit();
  EXPECT_TRUE(contentsOf("report") == whole);
  EXPECT_THAT(names(), ElementsAre("report"));
}

TEST_F(Outputs, WhatIsNotCommittedLeavesNothing) {
  for (const bool freesDescriptor : {false, true}) {
    for (const char* path : {"report", "new"}) {
      OutputFile file(path);
      file.write("new");
      file.finish(freesDescriptor);
    }
    expectUntouched();
  }
}

TEST_F(Outputs, AFullDiskKeepsTheOldFileEvenIfTheCallerGoesOn) {
  for (const std::string path : {"report", "new"}) {
    OutputFile file(path);
    {
      const ResourceLimit full(RLIMIT_FSIZE, 1000);
      EXPECT_EQ(refusalOf([&] { file.write(std::string(1 << 20, 'x')); }),
                path + ": cannot write: File too large");
    }
    EXPECT_THAT(refusalOf([&] { file.commit(); }), HasSubstr("File too large"));
    expectUntouched();
  }
}

TEST_F(Outputs, OneFileThatDoesNotFitKeepsAllFromTheirPaths) {
  std::array files{OutputFile("report"), OutputFile("new"), OutputFile("large")};
  for (OutputFile& file : files) file.write("new");
  files.back().write(std::string(2000, 'x'));
  const ResourceLimit full(RLIMIT_FSIZE, 1000);
  EXPECT_EQ(refusalOf([&] { OutputFile::commit(files); }), "large: cannot write: File too large");
  EXPECT_EQ(contentsOf("report"), "old");
  EXPECT_FALSE(fs::exists("new"));
}

TEST_F(Outputs, OneFileThatGetsNoNameTakesTheOthersBack) {
  fs::create_directory("gone");
  std::array files{OutputFile("report"), OutputFile("new"), OutputFile("gone/last")};
  fs::remove_all("gone");
  EXPECT_THAT(refusalOf([&] { OutputFile::commit(files); }), HasSubstr("gone/last: cannot write"));
  expectUntouched();
}

TEST_F(Outputs, AKillLeavesNothing) {
  const int unnamed = open(".", O_TMPFILE | O_WRONLY, 0600);
  if (unnamed < 0) GTEST_SKIP() << "this file system has no files without a name";
  close(unnamed);
  const auto die = [] {
    std::array files{OutputFile("report"), OutputFile("new")};
    for (OutputFile& file : files) file.write(std::string(1 << 20, 'x'));
    files.front().finish();
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(die(), testing::KilledBySignal(SIGKILL), "");
  expectUntouched();
}

TEST_F(Outputs, KeepsOwnerAndPermissions) {
  const uid_t owner = geteuid() == 0 ? kNobody : geteuid();
  ASSERT_EQ(chown("report", owner, -1), 0);
  chmod("report", 0651);
  save("report", "new");
  struct stat status{};
  stat("report", &status);
  EXPECT_EQ(status.st_mode & ALLPERMS, 0651);
  EXPECT_EQ(status.st_uid, owner);

  const mode_t before = umask(027);
  save("new", "new");
  umask(before);
  EXPECT_EQ(fs::status("new").permissions(), static_cast<fs::perms>(0640));
}

TEST_F(Outputs, KeepsLinksWhetherOrNotTheirFileExists) {
  fs::create_directory("in");
  fs::create_symlink("../later", "in/second");
  fs::create_symlink("in/second", "first");
  for (const char* bytes : {"made", "replaced"}) {
    save("first", bytes);
    EXPECT_EQ(contentsOf("later"), bytes);
    EXPECT_TRUE(fs::is_symlink("first") && fs::is_symlink("in/second"));
  }
}

TEST_F(Outputs, SaysWhyAPathCannotBeWritten) {
  const auto why = [](const std::string& path) { return refusalOf([&] { save(path, "new"); }); };
  EXPECT_THAT(why("."), HasSubstr("Is a directory"));
  EXPECT_THAT(why("folder/"), HasSubstr("Is a directory"));
  EXPECT_THAT(why("report/x"), HasSubstr("Not a directory"));
  EXPECT_THAT(why("gone/x"), HasSubstr("No such file"));
  EXPECT_THAT(why(std::string("report\0x", 8)), HasSubstr("report"));
  EXPECT_THAT(why(std::string(300, 'x')), HasSubstr("File name too long"));
  EXPECT_THAT(why("/dev/full"), HasSubstr("No space left"));
  EXPECT_THAT(why("/dev/fd/987"), HasSubstr("Bad file descriptor"));
  expectUntouched();
  fs::create_symlink("loop", "loop");
  EXPECT_THAT(why("loop"), HasSubstr("Too many levels"));
  EXPECT_EQ(why(std::string(255, 'x')), "accepted");
}

TEST_F(Outputs, AReadOnlyFileOrFolderIsRefused) {
  const auto refused = [](mode_t folder, mode_t file) {
    chmod("report", file);
    chmod(".", folder);
    if (geteuid() == 0 && setuid(kNobody) != 0) _exit(2);
    _exit(refusalOf([] { save("report", "new"); }) == "report: cannot write: Permission denied" ? 0 : 1);
  };
  EXPECT_EXIT(refused(0777, 0444), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(refused(0555, 0666), testing::ExitedWithCode(0), "");
  chmod(".", 0700);
  expectUntouched();
}

TEST_F(Outputs, ADescriptorIsWrittenAtItsOwnOffset) {
  const int descriptor = open("report", O_WRONLY | O_TRUNC);
  fs::create_symlink("/dev/fd/" + std::to_string(descriptor), "link");
  ASSERT_EQ(write(descriptor, "a", 1), 1);
  save("link", "b");
  ASSERT_EQ(write(descriptor, "c", 1), 1);
  close(descriptor);
  EXPECT_EQ(contentsOf("report"), "abc");
}

TEST_F(Outputs, PipesAndSocketsAreWrittenInPlace) {
  mkfifo("pipe", 0600);
  const int reader = open("pipe", O_RDONLY | O_NONBLOCK);
  save("pipe", "through");
  EXPECT_EQ(receive(reader), "through");
  EXPECT_TRUE(fs::is_fifo("pipe"));

  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  save("/proc/self/fd/" + std::to_string(ends[0]), "across");
  EXPECT_EQ(receive(ends[1]), "across");
  for (const int descriptor : {reader, ends[0], ends[1]}) close(descriptor);
}

}  // namespace
}  // namespace tilegauge
