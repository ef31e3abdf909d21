#include "passes/values.h"

#include "passes/source_names.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;

namespace gridsplit {

namespace {
constexpr int deepestExpression = 400;
// A wider type's limits are no use as bounds, and they slow isl down.
constexpr long double widestUsefulRange = 1 << 24;

std::optional<Polynomial> specialRegister(StringRef name) {
  if (!name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return std::nullopt;
  if (name == "warpsize")
    return Polynomial(32);
  auto [family, letter] = name.split('.');
  if (letter.size() != 1 || letter[0] < 'x')
    return std::nullopt;
  int axis = letter[0] - 'x';
  if (family == "tid" || family == "ctaid")
    return Atoms::variable(
        Atoms::grid(family == "tid" ? GridVariable::Thread : GridVariable::Block, axis));
  if (family == "ntid" || family == "nctaid")
    return Atoms::builtin(family == "ntid" ? GS_BLOCK_DIM : GS_GRID_DIM, axis);
  return std::nullopt;
}

bool isModelled(const Value *value) {
  return value->getType()->isIntOrPtrTy() && bitsOf(value) <= 64;
}
} // namespace

unsigned bitsOf(const Value *value) {
  return value->getType()->isIntegerTy() ? value->getType()->getIntegerBitWidth() : 64;
}

Values::Values(const Arguments &arguments, const DominatorTree &dominators, const LoopInfo &loops,
               const std::set<Reading> &opaque)
    : loops(loops),
      paths(dominators, loops, [this](const Value *value) { return condition(value); }),
      arguments(arguments), opaque(opaque) {}

Atom Values::counter(const Loop &loop) {
  auto [entry, isNew] = counters.emplace(&loop, noAtom);
  if (isNew) {
    AtomInfo info;
    info.kind = AtomInfo::Kind::Counter;
    info.name = "iteration";
    info.range.min = 0;
    info.loop = &loop;
    entry->second = atoms.add(info);
  }
  return entry->second;
}

Atom Values::scalar(const Field &field) {
  auto [entry, isNew] = scalars.emplace(std::pair(field.offset, field.size), noAtom);
  if (isNew) {
    AtomInfo info;
    info.name = field.name;
    info.range = Range::ofType(8 * field.size, true);
    entry->second = atoms.add(info);
  }
  return entry->second;
}

Integer Values::loose(const Value *value, const Range &range) {
  AtomInfo info;
  info.kind = AtomInfo::Kind::Loose;
  info.name = "data";
  info.range = range;
  info.fromData = true;
  if (const auto *instruction = dyn_cast_or_null<Instruction>(value))
    info.loop = loops.getLoopFor(instruction->getParent());
  Atom atom = atoms.add(info);
  Polynomial variable = Atoms::variable(atom);
  Condition &definition = atoms[atom].definition;
  if (range.min >= -widestUsefulRange)
    definition = Condition::notNegative(variable - static_cast<int64_t>(range.min));
  if (range.max <= widestUsefulRange)
    definition = definition & Condition::notNegative(-variable + static_cast<int64_t>(range.max));
  return {variable, {}};
}

Integer Values::integer(const Value *value) {
  if (auto found = integers.find(value); found != integers.end())
    return found->second;
  SaveAndRestore deeper(depth, depth + 1);
  auto firstNew = static_cast<Atom>(atoms.all().size());
  std::optional<Integer> result;
  if (depth < deepestExpression && isModelled(value))
    result = compute(value);
  if (!result || !result->polynomial.isModest())
    result = loose(value, Range::ofType(bitsOf(value), true));
  nameAfterSource(*value, result->polynomial, firstNew);
  return integers.emplace(value, *result).first->second;
}

void Values::nameAfterSource(const Value &value, const Polynomial &polynomial, Atom firstNew) {
  std::string name = sourceName(value);
  if (name.empty())
    return;
  for (int axis = 0; axis < 3; axis++)
    if (polynomial == Atoms::globalThread(axis))
      atoms.nameAfterSource(Atoms::grid(GridVariable::GlobalThread, axis), name);
  // An older invariant's name may be in the text of others already.
  auto newest = static_cast<Atom>(atoms.all().size() - 1);
  if (newest >= firstNew && polynomial == atoms.polynomial(newest) && !arguments.fieldOf(&value))
    atoms.nameAfterSource(newest, name);
}

Integer Values::sweep(const Value *length, const Instruction &user) {
  Integer end = read(length, false, user);
  AtomInfo info;
  info.kind = AtomInfo::Kind::Sweep;
  info.name = "byte";
  Atom atom = atoms.add(info);
  atoms[atom].definition = Condition::between(0, Atoms::variable(atom), end.polynomial - 1);
  return {Atoms::variable(atom), end.checks};
}

std::optional<Integer> Values::compute(const Value *value) {
  if (const auto *constant = dyn_cast<ConstantInt>(value))
    return Integer{constant->getSExtValue(), {}};
  if (const Field *field = arguments.fieldOf(value))
    return Integer{value->getType()->isPointerTy() ? 0 : atoms.polynomial(scalar(*field)), {}};
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction)
    return std::nullopt;
  if (const auto *operation = dyn_cast<BinaryOperator>(value))
    return computeBinary(*operation);
  if (const auto *phi = dyn_cast<PHINode>(value))
    return computePhi(*phi);
  if (const auto *call = dyn_cast<CallBase>(value))
    return computeCall(*call);
  if (const auto *choice = dyn_cast<SelectInst>(value))
    return select(condition(choice->getCondition()), integer(choice->getTrueValue()),
                  integer(choice->getFalseValue()), *choice);
  if (const auto *address = dyn_cast<GEPOperator>(value)) {
    Integer base = integer(address->getPointerOperand());
    auto step = computeStep(*address);
    if (!step)
      return std::nullopt;
    return Integer{base.polynomial + step->polynomial, base.checks | step->checks};
  }
  return computeCast(*instruction);
}

std::optional<Integer> Values::computeCast(const Instruction &cast) {
  if (!isa<CastInst, FreezeInst>(cast) || !isModelled(cast.getOperand(0)))
    return std::nullopt;
  const Value *source = cast.getOperand(0);
  if (isa<AddrSpaceCastInst, FreezeInst>(cast))
    return integer(source);
  if (isa<TruncInst>(cast)) {
    Integer wide = integer(source);
    return Integer{wide.polynomial, wide.checks};
  }
  if (!isa<SExtInst, ZExtInst>(cast))
    return std::nullopt;
  bool isSigned = isa<SExtInst>(cast);
  if (bitsOf(source) == 1)
    return select(condition(source), {isSigned ? -1 : 1, {}}, {0, {}}, cast);
  Integer narrow = read(source, isSigned, cast);
  return Integer{narrow.polynomial, narrow.checks, true, !isSigned};
}

/// The bytes that a getelementptr adds to its base.
std::optional<Integer> Values::computeStep(const GEPOperator &address) {
  const auto &instruction = cast<Instruction>(address);
  const DataLayout &layout = instruction.getDataLayout();
  Integer sum;
  for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step) {
    const Value *operand = step.getOperand();
    if (StructType *type = step.getStructTypeOrNull()) {
      uint64_t member = cast<ConstantInt>(operand)->getZExtValue();
      sum.polynomial.add(
          {}, static_cast<int64_t>(layout.getStructLayout(type)->getElementOffset(member)));
      continue;
    }
    Integer index = bitsOf(operand) < 64 ? read(operand, true, instruction) : integer(operand);
    auto bytes =
        index.polynomial.times(static_cast<int64_t>(step.getSequentialElementStride(layout)));
    if (!bytes)
      return std::nullopt;
    sum = {sum.polynomial + *bytes, sum.checks | index.checks};
  }
  return sum;
}

std::optional<Integer> Values::computeCall(const CallBase &call) {
  if (!call.getCalledFunction())
    return std::nullopt;
  if (auto value = specialRegister(call.getCalledFunction()->getName()))
    return Integer{*value, {}};
  if (is_contained({Intrinsic::expect, Intrinsic::expect_with_probability}, call.getIntrinsicID()))
    return integer(call.getArgOperand(0));
  if (call.getIntrinsicID() == Intrinsic::abs) {
    Integer value = read(call.getArgOperand(0), true, call);
    return select(Condition::notNegative(value.polynomial, value.checks), value,
                  {-value.polynomial, value.checks}, call);
  }
  const auto *extreme = dyn_cast<MinMaxIntrinsic>(&call);
  if (!extreme)
    return std::nullopt;
  Integer low = read(extreme->getLHS(), extreme->isSigned(), call);
  Integer high = read(extreme->getRHS(), extreme->isSigned(), call);
  Condition ordered =
      Condition::notNegative(high.polynomial - low.polynomial, low.checks | high.checks);
  return extreme->isMin() ? select(ordered, low, high, call) : select(ordered, high, low, call);
}

Condition Values::condition(const Value *value) {
  if (auto found = conditions.find(value); found != conditions.end())
    return found->second;
  SaveAndRestore deeper(depth, depth + 1);
  Condition result = depth < deepestExpression ? computeCondition(value) : Condition::unknown();
  return conditions.emplace(value, result).first->second;
}

Condition Values::computeCondition(const Value *value) {
  if (const auto *constant = dyn_cast<ConstantInt>(value))
    return constant->getValue()[0] ? Condition::always() : Condition::never();
  if (const auto *comparison = dyn_cast<ICmpInst>(value))
    return compare(*comparison);
  if (const Field *field = arguments.fieldOf(value); field && value->getType()->isIntegerTy())
    return Condition::notNegative(
        atoms.derive("and(" + atoms[scalar(*field)].name + ", 1)", {0, 1}) - 1);
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || !value->getType()->isIntegerTy())
    return Condition::unknown();
  auto operand = [&](int index) { return condition(instruction->getOperand(index)); };
  switch (instruction->getOpcode()) {
  case Instruction::And:
    return operand(0) & operand(1);
  case Instruction::Or:
    return operand(0) | operand(1);
  case Instruction::Xor:
    return (operand(0) & !operand(1)) | ((!operand(0)) & operand(1));
  case Instruction::Select:
  case Instruction::PHI:
    return mergeConditions(*instruction, [&](const Value *each) { return condition(each); });
  case Instruction::ZExt:
  case Instruction::SExt:
  case Instruction::Trunc:
  case Instruction::Freeze:
    return operand(0);
  default:
    return Condition::unknown();
  }
}

Condition Values::compare(const ICmpInst &comparison) {
  const Value *left = comparison.getOperand(0), *right = comparison.getOperand(1);
  if (!isModelled(left))
    return Condition::unknown();
  bool arePointers = left->getType()->isPointerTy();
  if (arePointers) {
    Origins a = originsOf(left, arguments), b = originsOf(right, arguments);
    if (!a.isOneArgument() || !b.isOneArgument() || a.arguments != b.arguments)
      return Condition::unknown();
  }
  ICmpInst::Predicate predicate = comparison.getPredicate();
  if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate))
    std::swap(left, right);
  bool orEqual = comparison.isTrueWhenEqual();
  if (comparison.isUnsigned() && !arePointers)
    return isBelow(left, right, orEqual, comparison);
  Integer a = read(left, true, comparison), b = read(right, true, comparison);
  if (!comparison.isEquality())
    return Condition::notNegative(b.polynomial - a.polynomial - !orEqual, a.checks | b.checks);
  Condition equal = Condition::equal(a.polynomial, b.polynomial, a.checks | b.checks);
  return orEqual ? equal : !equal;
}

} // namespace gridsplit
