#include <fmt/format.h>

#include "isa/aie/limits.h"
#include "models/aie/spec/configure/draft.h"

namespace tilegauge::aie {
namespace {

void claimId(Draft& draft, size_t index) {
  const Lock& lock = draft.design.locks[index];
  const int32_t count = draft.specOf(lock.tile).locks;
  if (*lock.id < 0 || *lock.id >= count) {
    draft.report(kResourceRule,
                 fmt::format("a lock with id {} where {} has locks 0 to {}", *lock.id,
                             draft.nameOf(lock.tile), count - 1),
                 {lock.location});
  } else if (const auto [first, isNew] = draft.lockOfId.try_emplace({lock.tile, *lock.id}, index); !isNew) {
    const Lock& other = draft.design.locks[first->second];
    draft.report(kResourceRule, fmt::format("two locks of {} have id {}", draft.nameOf(lock.tile), *lock.id),
                 {lock.location, noted(other.location, "the other")});
  }
}

}  // namespace

void numberLocks(Draft& draft) {
  std::vector<Lock>& locks = draft.design.locks;
  std::map<TileId, int64_t> needed;
  for (size_t index = 0; index < locks.size(); ++index) {
    const Lock& lock = locks[index];
    ++needed[lock.tile];
    if (lock.id) claimId(draft, index);
    if (lock.initial >= 0 && lock.initial <= kMaxLockValue) continue;
    draft.report(
        kResourceRule,
        fmt::format("{} starts at {} where a lock holds 0 to {}", lock.name, lock.initial, kMaxLockValue),
        {lock.location});
  }

  std::map<TileId, int64_t> nextId;
  for (size_t index = 0; index < locks.size(); ++index) {
    Lock& lock = locks[index];
    if (lock.id) continue;
    int64_t& id = nextId[lock.tile];
    while (!draft.lockOfId.try_emplace({lock.tile, id}, index).second) ++id;
    lock.id = id;
    const int32_t count = draft.specOf(lock.tile).locks;
    if (id != count) continue;
    draft.report(kResourceRule,
                 fmt::format("{} needs {} locks where it has {}: none is left for {}",
                             draft.nameOf(lock.tile), needed[lock.tile], count, lock.name),
                 {lock.location, noted(draft.design.tiles[lock.tile], "the tile")});
  }
}

}  // namespace tilegauge::aie
