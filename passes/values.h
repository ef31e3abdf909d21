// Every integer and pointer of a kernel as a polynomial, worked out on demand.
//
// A value's polynomial is congruent to it modulo 2^bits; a pointer's is its distance from the
// argument that it came from. Operations that need the true value rely on a wrap-around check.
#pragma once

#include "passes/atoms.h"
#include "passes/effects.h"
#include "passes/paths.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace gridsplit {

struct Integer {
  Polynomial polynomial;
  Checks checks;
  bool isSigned = false;   ///< The polynomial equals the value read as signed.
  bool isUnsigned = false; ///< Likewise, read as unsigned.
};

/// A value, and the block that needs it free of wrap-around.
using Reading = std::pair<const llvm::Value *, const llvm::BasicBlock *>;

/// `notNegative` must be so whenever `block` runs.
struct Obligation {
  Polynomial notNegative;
  const llvm::BasicBlock *block;
  const llvm::Instruction *user;
  Reading reading;
};

class Values {
public:
  /// `opaque` lists the readings that no check can cover. They become loose variables.
  Values(const Arguments &arguments, const llvm::DominatorTree &dominators,
         const llvm::LoopInfo &loops, const std::set<Reading> &opaque);
  Values(const Values &) = delete;
  Values &operator=(const Values &) = delete;

  Integer integer(const llvm::Value *value);
  /// That its lowest bit is set: a `bool` is a byte until it is tested.
  Condition condition(const llvm::Value *value);
  /// That `pointer` comes from the argument at `offset`.
  Condition derivesFrom(const llvm::Value *pointer, int offset);
  /// A variable that takes each value from 0 to below the unsigned `length`.
  Integer sweep(const llvm::Value *length, const llvm::Instruction &user);
  Atom counter(const llvm::Loop &loop);
  /// The invariant that an integer field holds.
  Atom scalar(const Field &field);
  /// A new variable that can be anything.
  Integer loose(const llvm::Value *value, const Range &range);

  const llvm::LoopInfo &loops;
  Atoms atoms;
  Paths paths;
  std::vector<Obligation> obligations;
  std::map<std::pair<int, int>, Atom> scalars; ///< By offset and size.

private:
  // values.cpp: one instruction at a time.
  std::optional<Integer> compute(const llvm::Value *value);
  std::optional<Integer> computeCall(const llvm::CallBase &call);
  std::optional<Integer> computeStep(const llvm::GEPOperator &address);
  std::optional<Integer> computeCast(const llvm::Instruction &cast);
  Condition computeCondition(const llvm::Value *value);
  Condition compare(const llvm::ICmpInst &comparison);
  void nameAfterSource(const llvm::Value &value, const Polynomial &polynomial, Atom firstNew);

  // arithmetic.cpp: sums, products and quotients.
  std::optional<Integer> computeBinary(const llvm::BinaryOperator &operation);
  std::optional<Integer> divide(const llvm::BinaryOperator &operation, bool isSigned,
                                bool wantsRemainder);
  Integer looseRemainder(const llvm::BinaryOperator &operation, const Integer &divisor,
                         bool isSigned);
  std::optional<Integer> shiftRight(const llvm::BinaryOperator &operation, bool isSigned);
  std::optional<Polynomial> quotient(const Polynomial &dividend, const Polynomial &divisor,
                                     bool roundsDown);
  std::optional<Polynomial> remainder(const Polynomial &dividend, const Polynomial &divisor,
                                      bool roundsDown);
  std::optional<Integer> deriveCall(const char *function, const llvm::BinaryOperator &operation,
                                    bool isSigned);
  std::optional<Integer> shiftFactor(const llvm::BinaryOperator &operation);

  // bits.cpp: and, or and xor.
  std::optional<Integer> bitwise(const llvm::BinaryOperator &operation);
  std::optional<Integer> bitsInCommon(const llvm::BinaryOperator &operation);
  std::optional<Integer> underConstantMask(const Integer &value, int64_t mask,
                                           const llvm::BinaryOperator &operation);
  std::optional<Integer> underInvariantMask(const Integer &value, const llvm::Value *mask,
                                            const llvm::BinaryOperator &operation);

  // merges.cpp: selects, phis and induction variables.
  using ConditionOf = llvm::function_ref<Condition(const llvm::Value *)>;
  Integer select(const Condition &condition, const Integer &chosen, const Integer &otherwise,
                 const llvm::Instruction &at);
  Condition mergeConditions(const llvm::Instruction &merge, ConditionOf conditionOf);
  std::optional<Integer> computePhi(const llvm::PHINode &phi);
  std::optional<Integer> induction(const llvm::PHINode &phi, const llvm::Loop &loop);
  std::optional<Integer> stepOf(const llvm::Value *next, const llvm::PHINode &phi,
                                const llvm::Loop &loop);

  // wrapping.cpp: from congruence to equality.
  Integer read(const llvm::Value *value, bool isSigned, const llvm::Instruction &user);
  bool isCheckable(const Integer &value, const Reading &reading, bool isSigned) const;
  void requireOfLaunch(Integer &value, const Polynomial &notNegative,
                       const llvm::Instruction &user);
  void require(Integer &value, const Polynomial &notNegative, const llvm::BasicBlock *block,
               const llvm::Instruction &user, const Reading &reading);
  Condition isBelow(const llvm::Value *left, const llvm::Value *right, bool orEqual,
                    const llvm::Instruction &user);

  const Arguments &arguments;
  const std::set<Reading> &opaque;
  std::map<const llvm::Value *, Integer> integers;
  std::map<const llvm::Value *, Condition> conditions;
  std::map<std::pair<const llvm::Value *, bool>, Integer> looseReadings;
  std::map<const llvm::Loop *, Atom> counters;
  std::map<std::tuple<Polynomial, Polynomial, bool>, Atom> quotients;
  std::map<std::pair<const llvm::Value *, int>, Condition> derivations;

  std::map<std::pair<Polynomial, Reading>, int> obligationIndex;
  int depth = 0;
};

unsigned bitsOf(const llvm::Value *value);
bool looksHashed(const Polynomial &value, unsigned bits);

/// The largest value of a type that checks can name: 64-bit limits are drawn in, which is safe.
int64_t largestValue(unsigned bits, bool isSigned);

} // namespace gridsplit
