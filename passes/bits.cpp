// And, or and xor as polynomials. Low bits depend only on the congruence class, so masks need no
// wrap-around check.
#include "passes/values.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace gridsplit {

namespace {
constexpr int widestMask = 40;
// Each costs up to two quotients.
constexpr int mostRunsOfOnes = 2;

/// `n - 1`, or an argument that may be that.
bool looksLikeLowMask(const Polynomial &mask) {
  return mask.isInvariant() && all_of(mask.terms(), [](const auto &entry) {
           return entry.first == Term{} ? entry.second == -1 : entry.second > 0;
         });
}
} // namespace

std::optional<Integer> Values::underConstantMask(const Integer &value, int64_t mask,
                                                 const BinaryOperator &operation) {
  if (mask < 0) {
    auto cleared = underConstantMask(value, ~mask, operation);
    if (!cleared)
      return std::nullopt;
    return Integer{value.polynomial - cleared->polynomial, value.checks};
  }
  auto ones = static_cast<uint64_t>(mask);
  if (popcount(ones & ~(ones << 1)) > mostRunsOfOnes || atoms.isFromData(value.polynomial) ||
      looksHashed(value.polynomial, bitsOf(&operation)))
    return loose(&operation, {0, static_cast<long double>(mask)});
  // A run of ones is the difference of two remainders.
  Integer result{0, value.checks, true, true};
  int sign = -1;
  for (uint64_t edges = ones ^ (ones << 1); edges; edges &= edges - 1, sign = -sign) {
    auto low = remainder(value.polynomial, int64_t{1} << countr_zero(edges), true);
    if (!low)
      return std::nullopt;
    result.polynomial = sign > 0 ? result.polynomial + *low : result.polynomial - *low;
  }
  return result;
}

/// A remainder if the launch's mask is one less than a power of two, and else anything up to it.
std::optional<Integer> Values::underInvariantMask(const Integer &value, const Value *operand,
                                                  const BinaryOperator &operation) {
  Integer mask = read(operand, true, operation);
  if (!looksLikeLowMask(mask.polynomial))
    return std::nullopt;
  requireOfLaunch(mask, mask.polynomial, operation);
  std::string text = atoms.print(mask.polynomial);
  std::string hasHoles = "and(" + text + ", " + text + " + 1)";
  Range natural{0, Range::ofType(bitsOf(operand), true).max};
  Integer result = loose(&operation, natural);
  AtomInfo &slack = atoms[*result.polynomial.variables().begin()];
  Polynomial most = mask.polynomial, low;
  if (!atoms.isFromData(value.polynomial) && !looksHashed(value.polynomial, bitsOf(operand))) {
    Polynomial period =
        atoms.derive(hasHoles + " ? 1 : max(" + text + " + 1, 1)", {1, natural.max + 1});
    if (auto rest = remainder(value.polynomial, period, true)) {
      low = *rest;
      most = atoms.derive(hasHoles + " ? " + text + " : 0", natural);
      slack.fromData = false;
    }
  }
  slack.definition = Condition::between(0, result.polynomial, most);
  return Integer{result.polynomial + low, value.checks | mask.checks, true, true};
}

/// The and of the operands.
std::optional<Integer> Values::bitsInCommon(const BinaryOperator &operation) {
  const Value *varying = operation.getOperand(0), *mask = operation.getOperand(1);
  if (haveNoCommonBitsSet(varying, mask, SimplifyQuery(operation.getDataLayout())))
    return Integer{};
  if (integer(varying).polynomial.isInvariant())
    std::swap(varying, mask);
  if (const auto *constant = dyn_cast<ConstantInt>(mask))
    return constant->getValue().isSignedIntN(widestMask)
               ? underConstantMask(integer(varying), constant->getSExtValue(), operation)
               : std::nullopt;
  return underInvariantMask(integer(varying), mask, operation);
}

std::optional<Integer> Values::bitwise(const BinaryOperator &operation) {
  Integer left = integer(operation.getOperand(0)), right = integer(operation.getOperand(1));
  if (left.polynomial.isInvariant() && right.polynomial.isInvariant())
    return deriveCall(operation.getOpcodeName(), operation, true);
  std::optional<Integer> common = bitsInCommon(operation);
  if (!common || operation.getOpcode() == Instruction::And)
    return common;
  Polynomial either = left.polynomial + right.polynomial - common->polynomial;
  return Integer{operation.getOpcode() == Instruction::Or ? either : either - common->polynomial,
                 left.checks | right.checks | common->checks};
}

} // namespace gridsplit
