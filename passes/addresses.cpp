// a[i - 1] and a[i + 1] are a constant apart only because an int may not overflow. LLVM forgets
// that as it reorders sums, and then widens and scales each index apart. So this runs while it is
// known.
#include "passes/tuning.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gridsplit {

namespace {
/// Bounds the work on long chains of sums.
constexpr int maxSteps = 64;
/// Of the constant that a load or store instruction can hold.
constexpr unsigned offsetBits = 24;
using Terms = std::map<Value *, uint64_t>;

/// In bytes, modulo 2^64. Terms that are narrower than that count with their sign.
struct Address {
  Value *base = nullptr;
  Terms terms;
  uint64_t offset = 0;
  int steps = 0;

  void add(Value *value, uint64_t scale);
};

void Address::add(Value *value, uint64_t scale) {
  Value *left = nullptr, *right = nullptr;
  const APInt *constant = nullptr;
  auto *operation = dyn_cast<OverflowingBinaryOperator>(value);
  bool open = ++steps < maxSteps;
  bool exact =
      open && operation && (operation->hasNoSignedWrap() || value->getType()->isIntegerTy(64));
  if (match(value, m_APInt(constant))) {
    offset += scale * static_cast<uint64_t>(constant->getSExtValue());
  } else if (open && match(value, m_SExtLike(m_Value(left)))) {
    add(left, scale);
  } else if ((exact && match(value, m_Add(m_Value(left), m_Value(right)))) ||
             (open && match(value, m_DisjointOr(m_Value(left), m_Value(right))))) {
    add(left, scale);
    add(right, scale);
  } else if (exact && match(value, m_Sub(m_Value(left), m_Value(right)))) {
    add(left, scale);
    add(right, -scale);
  } else if (exact && match(value, m_c_Mul(m_Value(left), m_APInt(constant)))) {
    add(left, scale * static_cast<uint64_t>(constant->getSExtValue()));
  } else if (exact && match(value, m_Shl(m_Value(left), m_APInt(constant))) && constant->ult(64)) {
    add(left, scale << constant->getZExtValue());
  } else if ((terms[value] += scale) == 0) {
    terms.erase(value);
  }
}

Address takeApart(Value *pointer, const DataLayout &layout) {
  Address address{pointer, {}};
  while (auto *element = dyn_cast<GEPOperator>(address.base)) {
    SmallMapVector<Value *, APInt, 4> indices;
    APInt offset(64, 0);
    if (++address.steps >= maxSteps || layout.getIndexTypeSizeInBits(element->getType()) != 64 ||
        !element->collectOffset(layout, 64, indices, offset) || any_of(indices, [](auto &index) {
          return index.first->getType()->getScalarSizeInBits() > 64;
        }))
      break;
    address.offset += offset.getZExtValue();
    for (auto &[index, scale] : indices)
      address.add(index, scale.getZExtValue());
    address.base = element->getPointerOperand();
  }
  return address;
}
} // namespace

PreservedAnalyses shareAddresses(Function &function, FunctionAnalysisManager &analyses) {
  const DominatorTree &tree = analyses.getResult<DominatorTreeAnalysis>(function);
  const DataLayout &layout = function.getDataLayout();
  // An anchor has been accessed, so no sum in its address overflowed.
  struct Anchor {
    Instruction *access;
    uint64_t offset;
  };
  std::map<std::pair<Value *, Terms>, Anchor> anchors;
  bool changed = false;
  for (const DomTreeNode *node : depth_first(tree.getRootNode()))
    for (Instruction &access : *node->getBlock()) {
      Value *pointer = getLoadStorePointerOperand(&access);
      Address address = pointer ? takeApart(pointer, layout) : Address();
      if (address.terms.empty())
        continue;
      Anchor &anchor = anchors[{address.base, address.terms}];
      // In this order, an anchor that does not dominate this access dominates no later one.
      if (!anchor.access || !tree.dominates(anchor.access, &access)) {
        anchor = {&access, address.offset};
        continue;
      }
      Value *shared = getLoadStorePointerOperand(anchor.access);
      auto distance = static_cast<int64_t>(address.offset - anchor.offset);
      if (isInt<offsetBits>(distance) &&
          pointer->stripInBoundsConstantOffsets() != shared->stripInBoundsConstantOffsets()) {
        IRBuilder<> builder(&access);
        access.setOperand(isa<StoreInst>(access),
                          builder.CreateInBoundsPtrAdd(shared, builder.getInt64(distance)));
        changed = true;
      }
    }
  return changed ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::all();
}

} // namespace gridsplit
