// Values that merge several others: selects, phis and induction variables.
#include "passes/values.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gridsplit {

namespace {
constexpr int deepestStep = 12;

bool isFixedIn(const Value *value, const Loop &loop, const Arguments &arguments, int depth = 0) {
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || !loop.contains(instruction) || arguments.fieldOf(value))
    return true;
  return depth < deepestStep && !isa<PHINode>(instruction) &&
         !instruction->mayReadOrWriteMemory() &&
         all_of(
             instruction->operand_values(),
             [&](const Value *operand) { return isFixedIn(operand, loop, arguments, depth + 1); });
}

/// Whether a comparison in the loop looks at the value, perhaps after some arithmetic.
bool isCompared(const Value &value, const Loop &loop, int depth = 0) {
  return any_of(value.users(), [&](const User *user) {
    if (!loop.contains(cast<Instruction>(user)))
      return false;
    return isa<ICmpInst>(user) ||
           (depth < 2 && isa<CastInst, BinaryOperator>(user) && isCompared(*user, loop, depth + 1));
  });
}

/// The affine factor of each stride that a variable has in either polynomial. Invariant terms that
/// match no stride count towards stride 1.
std::map<Monomial, std::array<Polynomial, 2>> byStride(const std::array<Polynomial, 2> &sides) {
  std::map<Monomial, std::array<Polynomial, 2>> groups;
  for (const Polynomial &side : sides)
    for (const auto &[term, factor] : side.terms())
      if (term.variable != noAtom)
        groups[term.invariants];
  for (int i = 0; i < 2; i++)
    for (const auto &[term, factor] : sides[i].terms()) {
      if (groups.count(term.invariants))
        groups[term.invariants][i].add({term.variable, {}}, factor);
      else
        groups[{}][i].add(term, factor);
    }
  return groups;
}
} // namespace

std::optional<Integer> Values::select(const Condition &condition, const Integer &chosen,
                                      const Integer &otherwise, const Instruction &at) {
  Integer result{0, chosen.checks | otherwise.checks, chosen.isSigned && otherwise.isSigned,
                 chosen.isUnsigned && otherwise.isUnsigned};
  auto hull = [&](const Polynomial &a, const Polynomial &b) {
    Range first = atoms.range(a), second = atoms.range(b);
    return Range{std::min(first.min, second.min), std::max(first.max, second.max)};
  };
  if (!condition.hasUnknown() && condition.variables().empty() && chosen.polynomial.isInvariant() &&
      otherwise.polynomial.isInvariant()) {
    condition.forEachLeaf(
        [&](const Condition &leaf) { result.checks = result.checks | leaf.checks(); });
    result.polynomial =
        atoms.derive(atoms.print(condition) + " ? " + atoms.print(chosen.polynomial) + " : " +
                         atoms.print(otherwise.polynomial),
                     hull(chosen.polynomial, otherwise.polynomial));
    return result;
  }
  // One variable a stride, so that choosing between two rows stays affine.
  for (const auto &[stride, factors] : byStride({chosen.polynomial, otherwise.polynomial})) {
    const auto &[first, second] = factors;
    Polynomial factor = first;
    if (!(first == second)) {
      AtomInfo info;
      info.kind = AtomInfo::Kind::Defined;
      info.name = "choice";
      info.range = hull(first, second);

      info.fromData = atoms.isFromData(first) || atoms.isFromData(second);
      Atom atom = atoms.add(info);
      factor = Atoms::variable(atom);
      atoms[atom].definition = (condition & Condition::equal(factor, first)) |
                               ((!condition) & Condition::equal(factor, second));
      if (atoms[atom].definition.hasUnknown()) {
        atoms[atom].kind = AtomInfo::Kind::Loose;
        atoms[atom].loop = loops.getLoopFor(at.getParent());
      }
    }
    auto part = Atoms::multiply(factor, Polynomial({noAtom, stride}, 1));
    if (!part)
      return std::nullopt;
    result.polynomial = result.polynomial + *part;
  }
  return result;
}

std::optional<Integer> Values::computePhi(const PHINode &phi) {
  const BasicBlock *block = phi.getParent();
  if (loops.isLoopHeader(block))
    return induction(phi, *loops.getLoopFor(block));
  std::optional<Integer> result = integer(phi.getIncomingValue(0));
  for (unsigned i = 1; result && i < phi.getNumIncomingValues(); i++)
    result = select(paths.arrivesFrom(phi.getIncomingBlock(i), block),
                    integer(phi.getIncomingValue(i)), *result, phi);
  return result;
}

/// What one iteration adds to `phi` on the way to `next`.
std::optional<Integer> Values::stepOf(const Value *next, const PHINode &phi, const Loop &loop) {
  Integer sum;
  auto isFixed = [&](const Value *value) { return isFixedIn(value, loop, arguments); };
  while (next != &phi) {
    const auto *instruction = dyn_cast<Instruction>(next);
    unsigned opcode = instruction ? instruction->getOpcode() : 0;
    std::optional<Integer> step;
    if (isa<SExtInst, ZExtInst, TruncInst>(next) &&
        bitsOf(instruction->getOperand(0)) >= bitsOf(&phi)) {
      // `int i += size_t` is worked out in 64 bits, which keeps the congruence.
      step = Integer{};
      next = instruction->getOperand(0);
    } else if (opcode == Instruction::GetElementPtr &&
               all_of(drop_begin(instruction->operand_values()), isFixed)) {
      step = computeStep(*cast<GEPOperator>(instruction));
      next = instruction->getOperand(0);
    } else if (opcode == Instruction::Add || opcode == Instruction::Sub) {
      unsigned added = opcode == Instruction::Add && isFixed(instruction->getOperand(0)) ? 0 : 1;
      if (isFixed(instruction->getOperand(added)))
        step = integer(instruction->getOperand(added));
      next = instruction->getOperand(1 - added);
    }
    if (!step)
      return std::nullopt;
    sum = {opcode == Instruction::Sub ? sum.polynomial - step->polynomial
                                      : sum.polynomial + step->polynomial,
           sum.checks | step->checks};
  }
  return sum;
}

std::optional<Integer> Values::induction(const PHINode &phi, const Loop &loop) {
  auto step = stepOf(phi.getIncomingValueForBlock(loop.getLoopLatch()), phi, loop);
  if (!step || !step->polynomial.isInvariant())
    return std::nullopt;
  if (!step->polynomial.constant() && isCompared(phi, loop))
    return stridedInduction(phi, loop, *step);
  Integer start = integer(phi.getIncomingValueForBlock(loop.getLoopPreheader()));
  auto distance = step->polynomial.times(Atoms::variable(counter(loop)));
  if (!distance)
    return std::nullopt;
  return Integer{start.polynomial + *distance, start.checks | step->checks};
}

/// With a run-time step, `i < n` is not affine in the loop's counter. It is affine in the distance
/// that i has gone, which stays on one side of zero as long as no step wraps round.
std::optional<Integer> Values::stridedInduction(const PHINode &phi, const Loop &loop,
                                                const Integer &step) {
  const BasicBlock *preheader = loop.getLoopPreheader(), *latch = loop.getLoopLatch();
  Reading reading{&phi, nullptr};
  if (opaque.count(reading))
    return std::nullopt;
  bool descends = all_of(step.polynomial.terms(), [](const auto &term) { return term.second < 0; });
  auto forwards = [&](const Polynomial &value) { return descends ? -value : value; };
  AtomInfo info;
  info.kind = AtomInfo::Kind::Loose;
  info.name = "distance";
  info.range.min = 0;
  info.loop = &loop;
  Atom atom = atoms.add(info);
  atoms[atom].definition = Condition::notNegative(Atoms::variable(atom));

  Integer result = read(phi.getIncomingValueForBlock(preheader), true, *preheader->getTerminator());
  result = {result.polynomial + forwards(Atoms::variable(atom)), result.checks | step.checks, true};
  const Instruction &user = *latch->getTerminator();
  require(result, forwards(step.polynomial), latch, user, reading);
  require(result, -forwards(result.polynomial + step.polynomial) + largestValue(bitsOf(&phi), true),
          latch, user, reading);
  return result;
}

} // namespace gridsplit
