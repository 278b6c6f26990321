#include "models/gpu/engine/timing/strip.h"

#include <algorithm>
#include <utility>

namespace tilegauge::gpu {

Strip::Strip(Cycle begin, Cycle end, size_t mostPieces)
    : begin_(begin), end_(end), mostPieces_(std::max<size_t>(mostPieces, 1)), at_(begin) {}

void Strip::add(Cycle begin, Piece piece) {
  if (piece.end <= begin_ || begin >= end_) return;
  piece.end = std::min(piece.end, end_);
  if (begin > at_) feed({.end = begin});
  feed(piece);
  while (pieces_.size() > mostPieces_) coarsen();
}

std::span<const Strip::Piece> Strip::finish() {
  closeWindow();
  for (size_t i = pieces_.size(); i-- > 0;)
    pieces_[i].bytes += std::exchange(accounts_[pieces_[i].kind].bytes, 0);
  return pieces_;
}

void Strip::feed(Piece piece) {
  if (piece.kind >= accounts_.size()) accounts_.resize(piece.kind + 1);
  accounts_[piece.kind].bytes += piece.bytes;
  while (at_ < piece.end) {
    const Cycle into = (at_ - begin_) & (grain_ - 1);
    if (into == 0 && piece.end - at_ >= grain_) {
      at_ += (piece.end - at_) & ~(grain_ - 1);
      show(piece.kind, piece.line);
      continue;
    }
    const Cycle cycles = std::min(piece.end - at_, grain_ - into);
    credit(piece, cycles);
    at_ += cycles;
    if (into + cycles == grain_) closeWindow();
  }
}

void Strip::credit(const Piece& piece, Cycle cycles) {
  Account& account = accounts_[piece.kind];
  account.owed += static_cast<int64_t>(cycles);
  account.isInWindow = true;
  if (account.line == piece.line) {
    account.lead += cycles;
  } else if (account.lead >= cycles) {
    account.lead -= cycles;
  } else {
    account.lead = cycles - account.lead;
    account.line = piece.line;
  }
}

void Strip::closeWindow() {
  Account* most = nullptr;
  for (Account& account : accounts_) {
    if (!std::exchange(account.isInWindow, false)) continue;
    account.lead = 0;
    if (most == nullptr || account.owed > most->owed) most = &account;
  }
  if (most == nullptr) return;
  most->owed -= static_cast<int64_t>(at_ - shownUntil());
  show(most - accounts_.data(), most->line);
}

void Strip::show(uint32_t kind, uint32_t line) {
  if (pieces_.empty() || pieces_.back().kind != kind || pieces_.back().line != line)
    pieces_.push_back({.kind = kind, .line = line});
  pieces_.back().end = at_;
  pieces_.back().bytes += std::exchange(accounts_[kind].bytes, 0);
}

void Strip::coarsen() {
  closeWindow();
  grain_ *= 2;
  at_ = begin_;
  for (const Piece& piece : std::exchange(pieces_, {})) feed(piece);
}

}  // namespace tilegauge::gpu
