// Sums, products, quotients, shifts and masks as polynomials.
#include "passes/values.h"

#include <cmath>

using namespace llvm;

namespace gridsplit {

namespace {
constexpr int64_t widestShift = 40;

std::optional<Integer> with(const std::optional<Polynomial> &polynomial, const Checks &checks) {
  return polynomial ? std::optional(Integer{*polynomial, checks}) : std::nullopt;
}

std::optional<int64_t> powerOfTwo(const Polynomial &exponent) {
  auto constant = exponent.constant();
  if (!constant || *constant < 0 || *constant > widestShift)
    return std::nullopt;
  return int64_t{1} << *constant;
}
} // namespace

std::optional<Integer> Values::computeBinary(const BinaryOperator &operation) {
  Integer left = integer(operation.getOperand(0)), right = integer(operation.getOperand(1));
  Checks checks = left.checks | right.checks;
  switch (operation.getOpcode()) {
  case Instruction::Add:
    return with(left.polynomial + right.polynomial, checks);
  case Instruction::Sub:
    return with(left.polynomial - right.polynomial, checks);
  case Instruction::Mul:
    return with(Atoms::multiply(left.polynomial, right.polynomial), checks);
  case Instruction::Shl: {
    if (auto factor = powerOfTwo(right.polynomial))
      return with(left.polynomial.times(*factor), checks);
    auto factor = deriveCall("shl", operation, false);
    if (!factor)
      return std::nullopt;
    return with(Atoms::multiply(left.polynomial, factor->polynomial), checks | factor->checks);
  }
  case Instruction::SDiv:
  case Instruction::UDiv:
    return divide(operation, operation.getOpcode() == Instruction::SDiv, false);
  case Instruction::SRem:
  case Instruction::URem:
    return divide(operation, operation.getOpcode() == Instruction::SRem, true);
  case Instruction::AShr:
  case Instruction::LShr:
    return shiftRight(operation, operation.getOpcode() == Instruction::AShr);
  default:
    return bitwise(operation);
  }
}

/// The operation as a new invariant, if its operands are invariant. For a left shift, the factor.
std::optional<Integer> Values::deriveCall(const char *function, const BinaryOperator &operation,
                                          bool isSigned) {
  bool isFactor = operation.getOpcode() == Instruction::Shl;
  Integer left = isFactor ? Integer{1, {}} : read(operation.getOperand(0), isSigned, operation);
  Integer right = read(operation.getOperand(1), isSigned, operation);
  if (!left.polynomial.isInvariant() || !right.polynomial.isInvariant())
    return std::nullopt;
  // Hardware and the evaluator agree only on shifts by less than the width.
  if (operation.isShift()) {
    Reading reading{operation.getOperand(1), operation.getParent()};
    require(right, -right.polynomial + bitsOf(&operation) - 1, reading.second, operation, reading);
  }
  std::string call = std::string(function) + "(" + atoms.print(left.polynomial) + ", " +
                     atoms.print(right.polynomial) + ")";
  return Integer{atoms.derive(call, Range::ofType(64, true)), left.checks | right.checks, isSigned,
                 !isSigned};
}

std::optional<Polynomial> Values::quotient(const Polynomial &dividend, int64_t divisor,
                                           bool roundsDown) {
  Range range = atoms.range(dividend);
  roundsDown |= range.min >= 0;
  range = {std::floor(range.min / divisor), std::ceil(range.max / divisor)};
  if (dividend.isInvariant()) {
    std::string top = atoms.print(dividend), bottom = std::to_string(divisor);
    return atoms.derive(
        roundsDown ? "floord(" + top + ", " + bottom + ")" : "(" + top + ") / " + bottom, range);
  }
  if (!dividend.isAffine())
    return std::nullopt;
  auto [entry, isNew] = quotients.try_emplace({dividend, divisor, roundsDown});
  if (isNew) {
    AtomInfo info;
    info.kind = AtomInfo::Kind::Defined;
    info.name = "quotient";
    info.range = range;
    info.fromData = atoms.isFromData(dividend);
    Atom atom = entry->second = atoms.add(info);
    Polynomial remainder = dividend - Polynomial({atom, {}}, divisor);
    Condition down = Condition::between(0, remainder, divisor - 1);
    Condition up = Condition::between(1 - divisor, remainder, 0);
    Condition positive = Condition::notNegative(dividend);
    atoms[atom].definition = roundsDown ? down : (positive & down) | ((!positive) & up);
  }
  return Atoms::variable(entry->second);
}

/// A remainder is x - n * (x / n), so that row * n + column cancels to x.
std::optional<Integer> Values::divide(const BinaryOperator &operation, bool isSigned,
                                      bool wantsRemainder) {
  const Value *top = operation.getOperand(0), *bottom = operation.getOperand(1);
  Integer dividend = read(top, isSigned, operation), divisor = read(bottom, isSigned, operation);
  Range type = Range::ofType(bitsOf(top), isSigned);
  auto constant = divisor.polynomial.constant().value_or(0);
  if (wantsRemainder && constant > 0 &&
      (atoms.isFromData(dividend.polynomial) || !dividend.polynomial.isAffine())) {
    long double most = constant - 1;
    return with(loose(&operation, {isSigned ? -most : 0, most}).polynomial, divisor.checks);
  }
  std::optional<Polynomial> result;
  if (constant > 0) {
    result = quotient(dividend.polynomial, constant, !isSigned);
  } else if (dividend.polynomial.isInvariant() && divisor.polynomial.isInvariant()) {
    // The evaluator's x / 0 is 0, where hardware gives something else.
    Reading reading{bottom, operation.getParent()};
    require(divisor, divisor.polynomial - 1, reading.second, operation, reading);
    result = atoms.derive("(" + atoms.print(dividend.polynomial) + ") / (" +
                              atoms.print(divisor.polynomial) + ")",
                          Range::ofType(64, true));
  }
  if (!result) {
    auto [entry, isNew] = looseQuotients.try_emplace({top, bottom, isSigned});
    if (isNew)
      entry->second = loose(&operation, type);
    result = entry->second.polynomial;
    // It is new in each iteration of a loop that computes an operand, wherever it was first met.
    const Loop *&loop = atoms[*result->variables().begin()].loop;
    for (const Value *operand : {top, bottom})
      if (const auto *source = dyn_cast<Instruction>(operand))
        if (const Loop *own = loops.getLoopFor(source->getParent());
            own && !own->contains(loop) && own->contains(&operation))
          loop = own;
  }
  if (wantsRemainder) {
    auto multiple = Atoms::multiply(*result, divisor.polynomial);
    if (!multiple)
      return std::nullopt;
    result = dividend.polynomial - *multiple;
  }
  return Integer{*result, dividend.checks | divisor.checks, isSigned, !isSigned};
}

std::optional<Integer> Values::shiftRight(const BinaryOperator &operation, bool isSigned) {
  Integer amount = integer(operation.getOperand(1));
  auto divisor = powerOfTwo(amount.polynomial);
  if (!divisor)
    return deriveCall("shr", operation, isSigned);
  Integer value = read(operation.getOperand(0), isSigned, operation);
  auto result = quotient(value.polynomial, *divisor, true);
  if (!result)
    return std::nullopt;
  return Integer{*result, value.checks | amount.checks, isSigned, !isSigned};
}

std::optional<Integer> Values::bitwise(const BinaryOperator &operation) {
  const Value *operand = operation.getOperand(0);
  const auto *constant = dyn_cast<ConstantInt>(operation.getOperand(1));
  Integer value = integer(operand);
  if (operation.getOpcode() == Instruction::Xor && constant && constant->isMinusOne())
    return with(-value.polynomial - 1, value.checks);
  if (operation.getOpcode() == Instruction::And && constant &&
      constant->getValue().isSignedIntN(widestShift)) {
    // Low bits depend only on the congruence class, so masks need no check.
    int64_t mask = constant->getSExtValue();
    int64_t unit = mask < 0 ? -mask : mask + 1;
    std::optional<Polynomial> high;
    if (isPowerOf2_64(unit) && !atoms.isFromData(value.polynomial) &&
        !looksHashed(value.polynomial, bitsOf(operand)))
      if (auto units = quotient(value.polynomial, unit, true))
        high = units->times(unit);
    if (high && mask < 0)
      return with(high, value.checks);
    if (high)
      return Integer{value.polynomial - *high, value.checks, true, true};
    if (mask >= 0)
      return loose(&operation, {0, static_cast<long double>(mask)});
  }
  return deriveCall(operation.getOpcodeName(), operation, true);
}

} // namespace gridsplit
