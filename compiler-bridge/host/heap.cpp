#include "compiler-bridge/host/heap.h"

#include <fmt/format.h>
#include <llvm/ADT/simple_ilist.h>
#include <llvm/Support/Alignment.h>
#include <llvm/Support/ErrorHandling.h>

#include <cstdlib>

namespace tilegauge::compiler {
namespace {

/// It lies right before the memory that it is about.
struct alignas(64) Header : llvm::ilist_node<Header> {
  void* allocation = nullptr;
};

llvm::simple_ilist<Header>& liveBlocks() {
  static llvm::simple_ilist<Header> blocks;
  return blocks;
}

}  // namespace

void* allocateOnHeap(size_t bytes) {
  void* allocation = std::calloc(llvm::SaturatingAdd(bytes, 2 * sizeof(Header)), 1);
  if (!allocation)
    llvm::report_fatal_error(llvm::Twine(fmt::format("no memory for a tensor of {} bytes", bytes)));
  const size_t gap = llvm::offsetToAlignedAddr(allocation, llvm::Align::Of<Header>());
  auto* header = new (static_cast<std::byte*>(allocation) + gap) Header;
  header->allocation = allocation;
  liveBlocks().push_back(*header);
  return header + 1;
}

void releaseFromHeap(void* memory) {
  if (!memory) return;
  Header& header = static_cast<Header*>(memory)[-1];
  liveBlocks().remove(header);
  std::free(header.allocation);
}

void clearHeap() {
  while (!liveBlocks().empty()) releaseFromHeap(&liveBlocks().front() + 1);
}

}  // namespace tilegauge::compiler
