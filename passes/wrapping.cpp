// From congruence to equality: the checks that a value has not wrapped round.
#include "passes/values.h"

using namespace llvm;

namespace gridsplit {

namespace {
// A 32-bit value with a factor this large is a hash, which wraps round on purpose.
constexpr int64_t smallestHashFactor = 1 << 27;
constexpr long double largestCheckedData = 1 << 12;
} // namespace

bool looksHashed(const Polynomial &value, unsigned bits) {
  return bits <= 32 && any_of(value.terms(), [](const auto &entry) {
           return !(entry.first == Term{}) && std::abs(entry.second) >= smallestHashFactor;
         });
}

int64_t largestValue(unsigned bits, bool isSigned) {
  return (int64_t{1} << std::min(bits - isSigned, 61U)) - 1;
}

/// A check over all that data can be must be likely to pass, or the launch would run whole.
bool Values::isCheckable(const Integer &value, const Reading &reading, bool isSigned) const {
  unsigned bits = bitsOf(reading.first);
  Range small{isSigned ? -largestCheckedData : 0, largestCheckedData};
  bool isTame = all_of(value.polynomial.terms(), [&](const auto &entry) {
    Atom atom = entry.first.variable;
    return atom == noAtom || !atoms[atom].fromData ||
           (bits >= 32 && atoms[atom].range.isInside(small) && (isSigned || entry.second > 0));
  });
  return isTame && !opaque.count(reading) && !looksHashed(value.polynomial, bits);
}

/// For what a definition relies on: it must hold even where the defined value is not computed.
void Values::requireOfLaunch(Integer &value, const Polynomial &notNegative,
                             const Instruction &user) {
  require(value, notNegative, &user.getFunction()->getEntryBlock(), user, {});
}

void Values::require(Integer &value, const Polynomial &notNegative, const BasicBlock *block,
                     const Instruction &user, const Reading &reading) {
  if (atoms.range(notNegative).min >= 0)
    return;
  auto [entry, isNew] = obligationIndex.emplace(
      std::pair(notNegative, Reading{reading.first, block}), static_cast<int>(obligations.size()));
  if (isNew)
    obligations.push_back({notNegative, block, &user, reading});
  value.checks.insert(entry->second);
}

/// A polynomial that equals `value`, read as signed or unsigned, wherever `user` runs.
Integer Values::read(const Value *value, bool isSigned, const Instruction &user) {
  Integer result = integer(value);
  unsigned bits = bitsOf(value);
  if (auto constant = result.polynomial.constant(); constant && bits <= 32)
    result.polynomial =
        isSigned ? SignExtend64(*constant, bits) : *constant & largestValue(bits, false);
  Range type = Range::ofType(bits, isSigned), known = atoms.range(result.polynomial);
  if (result.isSigned || result.isUnsigned) {
    Range other = Range::ofType(bits, result.isSigned);
    known = {std::max(known.min, result.isUnsigned ? 0 : other.min),
             std::min(known.max, other.max)};
  }
  if (!known.isInside(type)) {
    Reading reading{value, user.getParent()};
    if (!isCheckable(result, reading, isSigned)) {
      auto [entry, isNew] = looseReadings.try_emplace({value, isSigned});
      if (isNew)
        entry->second = loose(value, type);
      result = entry->second;
    } else {
      int64_t largest = largestValue(bits, isSigned);
      if (known.min < type.min)
        require(result, result.polynomial + (isSigned ? largest + 1 : 0), reading.second, user,
                reading);
      if (known.max > type.max)
        require(result, -result.polynomial + largest, reading.second, user, reading);
    }
  }
  (isSigned ? result.isSigned : result.isUnsigned) = true;
  return result;
}

/// The unsigned comparison. `i - 1 < n` lets i - 1 wrap round on purpose: a negative left side
/// counts as too large, which is right while adding 2^bits to it passes the right side.
Condition Values::isBelow(const Value *left, const Value *right, bool orEqual,
                          const Instruction &user) {
  Integer low = integer(left), high = read(right, false, user);
  Polynomial most = high.polynomial - !orEqual;
  Reading reading{left, user.getParent()};
  bool mayWrapOnPurpose = !low.isUnsigned && !low.isSigned && !low.polynomial.isInvariant() &&
                          atoms.range(low.polynomial).min < 0 && isCheckable(low, reading, true) &&
                          isCheckable(high, reading, false);
  if (!mayWrapOnPurpose) {
    low = read(left, false, user);
    return Condition::notNegative(most - low.polynomial, low.checks | high.checks);
  }
  int64_t largest = largestValue(bitsOf(left), false);
  require(low, -low.polynomial + largest, reading.second, user, reading);
  require(low, low.polynomial + largest - most, reading.second, user, reading);
  return Condition::between(0, low.polynomial, most, low.checks | high.checks);
}

} // namespace gridsplit
