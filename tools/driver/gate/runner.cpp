#include "tools/driver/gate/runner.h"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "tools/driver/rules/chunks.h"
#include "tools/driver/rules/levels.h"
#include "tools/report/paths.h"
#include "tools/report/result_json.h"
#include "tools/report/saved.h"

namespace tilegauge::driver {
namespace {

namespace fs = std::filesystem;
using report::Command;
using report::Report;
using report::Result;
using report::Status;

constexpr size_t kMostPrintedBytes = size_t{1} << 20;

/// Each input's path below the folder that all share, without its extension.
std::vector<std::string> outFoldersOf(const std::vector<Member>& members, const std::string& out) {
  if (out.empty()) return std::vector<std::string>(members.size());
  std::vector<std::string> folders;
  folders.reserve(members.size());
  for (const Member& member : members) folders.push_back(fs::absolute(member.input.path).lexically_normal());
  const fs::path common = report::commonFolder(folders);
  std::set<std::string> taken;
  for (size_t i = 0; i < members.size(); ++i) {
    std::string stem = fs::path(out) / fs::path(folders[i]).lexically_relative(common).replace_extension();
    if (members[i].line != 0) stem += fmt::format("-{}", members[i].line);
    folders[i] = stem;
    for (int use = 2; !taken.insert(folders[i]).second; ++use) folders[i] = fmt::format("{}.{}", stem, use);
  }
  return folders;
}

/// In the child. Each reply is the result as it would stand if the process were ended there.
void serve(const Member& member, Request request, const Send& send) {
  Result result = member.startResult();
  const auto reply = [&] {
    if (!request.keepsTiles && result.report && result.report->timing) {
      for (sim::CallOutcome& call : result.report->timing->calls) call.tiles.clear();
    }
    send(report::pack(result));
  };
  bool isCut = false;
  request.options.print = [&](std::string_view text) {
    if (isCut) return;
    isCut = result.printed.size() + text.size() > kMostPrintedBytes;
    result.printed +=
        isCut ? "\n(it prints more than a batch keeps; run this input alone to see all)\n" : text;
  };
  const auto tell = [&](const Report& soFar, std::string_view activity) {
    result.report = soFar;
    report::markPartial(*result.report, activity);
    applyRuleLevels(request.options.rules, *result.report);
    reply();
  };
  std::optional<Report> beforeSimulating;
  request.options.checkpoint = [&](const Report& soFar, std::string_view activity) {
    if (!soFar.timing) beforeSimulating = soFar;
    tell(soFar, activity);
  };
  request.options.proceed = [&, proceed = std::move(request.options.proceed)](const sim::Advance& advance) {
    if (beforeSimulating) tell(*std::exchange(beforeSimulating, std::nullopt), "simulating");
    return !proceed || proceed(advance);
  };
  try {
    result.report = perform(member.input, request,
                            [&](const std::vector<std::string>& files) { result.filesRead = files; });
  } catch (const NeedsWorkload& error) {
    const std::string message = error.what();
    result.report.reset();
    result.failure = {Status::BadInput, error.where(),
                      message.substr(0, message.rfind("; here is")) + "; run it alone for a skeleton"};
  } catch (...) {
    result.report.reset();
    result.failure = report::currentFailure();
    if (result.failure->where.file.empty()) result.failure->where = {result.path, result.line};
  }
  reply();
}

Result resultOf(const Member& member, const Ending& ending) {
  Result result = ending.reply.empty() ? member.startResult() : report::unpack(ending.reply);
  result.hostSeconds = ending.seconds;
  const Location where{result.path, result.line};
  if (ending.kind == Ending::Kind::TimedOut) result.failure = {Status::Timeout, where, ending.cause};
  if (ending.kind == Ending::Kind::Stopped && !result.report && !result.failure)
    result.failure = {Status::Interrupted, where, "it was interrupted while it was being read"};
  if (ending.kind == Ending::Kind::Died) {
    result.report.reset();
    result.failure = {Status::Crashed, where, ending.cause};
  }
  return result;
}

}  // namespace

std::vector<Member> partsOf(const Input& input) {
  std::vector<Member> members;
  try {
    for (const Input& part : splitInput(input)) members.push_back({part, firstLineOf(part)});
  } catch (const Error&) {
    return {{.input = input, .failure = report::currentFailure()}};
  }
  return members;
}

Report perform(const Input& input, const Request& request,
               const std::function<void(const std::vector<std::string>&)>& opened) {
  const auto command = [&] {
    const Job job(input, request.options);
    opened(job.filesRead());
    if (request.command == Command::Run) return job.run(request.out).report;
    return request.command == Command::Check ? job.check() : job.estimate();
  };
  return request.verify ? verifyDiagnostics(input, *request.verify, request.command, command) : command();
}

void performAll(const std::vector<Member>& members, const Request& request, PoolOptions pool,
                const std::function<void(Result)>& take,
                const std::function<void(const Progress&)>& progress) {
  const std::vector<std::string> folders = outFoldersOf(members, request.out);
  Progress state{.total = members.size()};
  std::map<size_t, Result> early;
  size_t next = 0;
  const auto finish = [&](size_t member, Result result) {
    result.isStrict = request.isStrict;
    ++state.done;
    state.failed += result.status() == Status::Ok ? 0 : 1;
    early[member] = std::move(result);
    for (; early.contains(next); ++next) take(std::move(early.extract(next).mapped()));
  };
  std::vector<size_t> tasks;
  for (size_t i = 0; i < members.size(); ++i) {
    if (members[i].failure) {
      finish(i, members[i].startResult());
    } else {
      tasks.push_back(i);
    }
  }

  // The jobs share the cores, so that a batch of a few large inputs still uses all of them.
  const size_t cores = pool.jobs == 0 ? usableCores() : pool.jobs;
  Request each = request;
  each.options.timeline = nullptr;
  if (each.options.threads == 0)
    each.options.threads = std::clamp<size_t>(cores / std::max<size_t>(tasks.size(), 1), 1, usableCores());
  pool.proceed = [&, proceed = std::move(pool.proceed)] {
    if (progress) progress(state);
    return !proceed || proceed();
  };
  runPool(
      tasks, pool,
      [&](size_t member, const Send& send) {
        each.out = folders[member];
        serve(members[member], each, send);
      },
      [&](size_t member, const Ending& ending) { finish(member, resultOf(members[member], ending)); });
  while (next < members.size()) finish(next, members[next].startResult());
}

}  // namespace tilegauge::driver
