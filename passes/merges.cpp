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

/// Buffers that a loop swaps: whichever it is, the pointer is at its start.
bool isBareArgument(const Value *pointer, const Arguments &arguments,
                    std::set<const Value *> &seen) {
  if (!isa<PHINode, SelectInst>(pointer))
    return arguments.fieldOf(pointer);
  return !seen.insert(pointer).second ||
         all_of(drop_begin(cast<User>(pointer)->operand_values(), isa<SelectInst>(pointer)),
                [&](const Value *each) { return isBareArgument(each, arguments, seen); });
}

Condition choose(const Condition &test, const Condition &chosen, const Condition &otherwise) {
  if (chosen.isAlways())
    return test | otherwise;
  return otherwise.isAlways() ? (!test) | chosen : (test & chosen) | ((!test) & otherwise);
}
} // namespace

Integer Values::select(const Condition &condition, const Integer &chosen, const Integer &otherwise,
                       const Instruction &at) {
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
  // What both sides have stays outside the choice, so that choosing a row leaves the column free.
  for (const auto &[term, factor] : chosen.polynomial.terms())
    if (otherwise.polynomial.coefficient(term) == factor &&
        (term.variable != noAtom || chosen.polynomial == otherwise.polynomial))
      result.polynomial.add(term, factor);
  Polynomial first = chosen.polynomial - result.polynomial;
  Polynomial second = otherwise.polynomial - result.polynomial;
  if (first == second)
    return result;
  AtomInfo info;
  info.kind = AtomInfo::Kind::Defined;
  info.name = "choice";
  info.range = hull(first, second);
  info.fromData = atoms.isFromData(first) || atoms.isFromData(second);
  Atom atom = atoms.add(info);
  Polynomial choice = Atoms::variable(atom);
  atoms[atom].definition = (condition & Condition::equal(choice, first)) |
                           ((!condition) & Condition::equal(choice, second));
  if (atoms[atom].definition.hasUnknown()) {
    atoms[atom].kind = AtomInfo::Kind::Loose;
    atoms[atom].loop = loops.getLoopFor(at.getParent());
  }
  result.polynomial = result.polynomial + choice;
  return result;
}

/// What holds of a select or a phi, given what holds of its operands.
Condition Values::mergeConditions(const Instruction &merge, ConditionOf conditionOf) {
  auto operand = [&](unsigned index) { return conditionOf(merge.getOperand(index)); };
  const auto *phi = dyn_cast<PHINode>(&merge);
  if (!phi)
    return choose(condition(merge.getOperand(0)), operand(1), operand(2));
  const BasicBlock *block = phi->getParent();
  if (loops.isLoopHeader(block))
    return Condition::unknown();
  auto arrives = [&](unsigned index) {
    return paths.arrivesFrom(phi->getIncomingBlock(index), block);
  };
  // That a loop was not left one way says little of how it was left.
  bool endsLoop = any_of(phi->blocks(), [&](const BasicBlock *from) {
    return loops.getLoopFor(from) != loops.getLoopFor(block);
  });
  Condition result = endsLoop ? arrives(0) & operand(0) : operand(0);
  for (unsigned i = 1; i < phi->getNumIncomingValues(); i++)
    result = endsLoop ? result | (arrives(i) & operand(i)) : choose(arrives(i), operand(i), result);
  return result;
}

Condition Values::derivesFrom(const Value *pointer, int offset) {
  Origins origins = originsOf(pointer, arguments);
  if (origins.isOneArgument() || !origins.arguments.count(offset))
    return origins.arguments.count(offset) ? Condition::always() : Condition::never();
  auto [entry, isNew] = derivations.try_emplace({pointer, offset}, Condition::unknown());
  if (isNew && isa<PHINode, SelectInst>(pointer))
    entry->second = mergeConditions(*cast<Instruction>(pointer),
                                    [&](const Value *each) { return derivesFrom(each, offset); });
  else if (isNew && isa<GetElementPtrInst, AddrSpaceCastInst>(pointer))
    entry->second = derivesFrom(cast<Instruction>(pointer)->getOperand(0), offset);
  return entry->second;
}

std::optional<Integer> Values::computePhi(const PHINode &phi) {
  const BasicBlock *block = phi.getParent();
  if (std::set<const Value *> seen;
      phi.getType()->isPointerTy() && isBareArgument(&phi, arguments, seen))
    return Integer{};
  if (loops.isLoopHeader(block))
    return induction(phi, *loops.getLoopFor(block));
  Integer result = integer(phi.getIncomingValue(0));
  for (unsigned i = 1; i < phi.getNumIncomingValues(); i++)
    result = select(paths.arrivesFrom(phi.getIncomingBlock(i), block),
                    integer(phi.getIncomingValue(i)), result, phi);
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

  Integer start = integer(phi.getIncomingValueForBlock(loop.getLoopPreheader()));
  auto distance = step->polynomial.times(Atoms::variable(counter(loop)));
  if (!distance)
    return std::nullopt;
  return Integer{start.polynomial + *distance, start.checks | step->checks};
}

} // namespace gridsplit
