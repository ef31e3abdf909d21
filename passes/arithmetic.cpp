// Sums, products, quotients and shifts as polynomials.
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
    return with(left.polynomial.times(right.polynomial), checks);
  case Instruction::Shl: {
    auto factor = shiftFactor(operation);
    return factor ? with(left.polynomial.times(factor->polynomial), checks | factor->checks)
                  : std::nullopt;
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

/// The operation as a new invariant, if its operands are invariant.
std::optional<Integer> Values::deriveCall(const char *function, const BinaryOperator &operation,
                                          bool isSigned) {
  Integer left = read(operation.getOperand(0), isSigned, operation);
  Integer right = read(operation.getOperand(1), isSigned, operation);
  if (!left.polynomial.isInvariant() || !right.polynomial.isInvariant())
    return std::nullopt;
  std::string call = std::string(function) + "(" + atoms.print(left.polynomial) + ", " +
                     atoms.print(right.polynomial) + ")";
  return Integer{atoms.derive(call, Range::ofType(64, true)), left.checks | right.checks, isSigned,
                 !isSigned};
}

/// Two to the power of a shift's amount, if that is invariant.
std::optional<Integer> Values::shiftFactor(const BinaryOperator &operation) {
  Integer amount = read(operation.getOperand(1), false, operation);
  if (auto factor = powerOfTwo(amount.polynomial);
      factor && *factor >> 1 >> (bitsOf(&operation) - 1) == 0)
    return Integer{*factor, amount.checks};
  if (!amount.polynomial.isInvariant())
    return std::nullopt;
  // Hardware and the evaluator agree only on shifts by less than the width.
  Reading reading{operation.getOperand(1), operation.getParent()};
  require(amount, -amount.polynomial + bitsOf(&operation) - 1, reading.second, operation, reading);
  return Integer{atoms.derive("shl(1, " + atoms.print(amount.polynomial) + ")",
                              {1, Range::ofType(64, true).max}),
                 amount.checks};
}

/// `divisor` is a positive invariant.
std::optional<Polynomial> Values::quotient(const Polynomial &dividend, const Polynomial &divisor,
                                           bool roundsDown) {
  if (divisor == 1)
    return dividend;
  Range range = atoms.range(dividend);
  roundsDown |= range.min >= 0;
  if (auto constant = divisor.constant())
    range = {std::floor(range.min / *constant), std::ceil(range.max / *constant)};
  else
    range = {std::min(range.min, 0.0L), std::max(range.max, 0.0L)};
  if (dividend.isInvariant()) {
    std::string top = atoms.print(dividend), bottom = atoms.print(divisor);
    return atoms.derive(roundsDown ? "floord(" + top + ", " + bottom + ")"
                                   : "(" + top + ") / (" + bottom + ")",
                        range);
  }
  if (!divisor.isModest())
    return std::nullopt;
  auto [entry, isNew] = quotients.try_emplace({dividend, divisor, roundsDown});
  if (isNew) {
    AtomInfo info;
    info.kind = AtomInfo::Kind::Defined;
    info.name = "quotient";
    info.range = range;
    info.fromData = atoms.isFromData(dividend);
    Atom atom = entry->second = atoms.add(info);
    Polynomial rest = dividend;
    for (const auto &[term, factor] : divisor.terms())
      rest.add({atom, term.invariants}, -factor);
    Condition down = Condition::between(0, rest, divisor - 1);
    Condition up = Condition::between(-divisor + 1, rest, 0);
    Condition positive = Condition::notNegative(dividend);
    atoms[atom].definition = roundsDown ? down : (positive & down) | ((!positive) & up);
  }
  return Atoms::variable(entry->second);
}

/// It is x - n * (x / n), so that row * n + column cancels to x.
std::optional<Polynomial> Values::remainder(const Polynomial &dividend, const Polynomial &divisor,
                                            bool roundsDown) {
  auto whole = quotient(dividend, divisor, roundsDown);
  auto multiple = whole ? whole->times(divisor) : std::nullopt;
  return multiple ? std::optional(dividend - *multiple) : std::nullopt;
}

Integer Values::looseRemainder(const BinaryOperator &operation, const Integer &divisor,
                               bool isSigned) {
  Polynomial most = divisor.polynomial - 1;
  long double largest =
      std::min(atoms.range(most).max, Range::ofType(bitsOf(&operation), isSigned).max);
  Polynomial result = loose(&operation, {isSigned ? -largest : 0, largest}).polynomial;
  atoms[*result.variables().begin()].definition =
      Condition::between(isSigned ? -most : 0, result, most);
  return {result, divisor.checks, isSigned, !isSigned};
}

std::optional<Integer> Values::divide(const BinaryOperator &operation, bool isSigned,
                                      bool wantsRemainder) {
  const Value *top = operation.getOperand(0), *bottom = operation.getOperand(1);
  Integer dividend = read(top, isSigned, operation), divisor = read(bottom, isSigned, operation);
  if (!divisor.polynomial.isInvariant() || divisor.polynomial.constant().value_or(1) < 1)
    return std::nullopt;
  // The evaluator's x / 0 is 0, where hardware gives something else.
  if (dividend.polynomial.isInvariant())
    require(divisor, divisor.polynomial - 1, operation.getParent(), operation,
            {bottom, operation.getParent()});
  else
    requireOfLaunch(divisor, divisor.polynomial - 1, operation);
  bool isNatural = dividend.isUnsigned || atoms.range(dividend.polynomial).min >= 0;
  if (wantsRemainder && atoms.isFromData(dividend.polynomial)) {
    Integer result = looseRemainder(operation, divisor, !isNatural);
    result.checks = result.checks | dividend.checks;
    return result;
  }
  auto result = wantsRemainder ? remainder(dividend.polynomial, divisor.polynomial, isNatural)
                               : quotient(dividend.polynomial, divisor.polynomial, isNatural);
  if (!result)
    return std::nullopt;
  return Integer{*result, dividend.checks | divisor.checks, isSigned, isNatural};
}

std::optional<Integer> Values::shiftRight(const BinaryOperator &operation, bool isSigned) {
  auto divisor = shiftFactor(operation);
  if (!divisor)
    return std::nullopt;
  Integer value = read(operation.getOperand(0), isSigned, operation);
  auto result = quotient(value.polynomial, divisor->polynomial, true);
  if (!result)
    return std::nullopt;
  return Integer{*result, value.checks | divisor->checks, isSigned, !isSigned};
}

} // namespace gridsplit
