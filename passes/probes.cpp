#include "passes/probes.h"

#include "passes/kernel_module.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>

using namespace llvm;

namespace gridsplit {

namespace {
// Each costs a walk over the kernel, and code to optimise.
constexpr size_t mostCandidates = 128;
// Each range takes four of an inspector's registers.
constexpr size_t mostOwnRanges = 32;

bool isFloating(const Value *value) {
  return value->getType()->isFPOrFPVectorTy();
}

/// The values that are computed from what global memory holds.
SetVector<const Value *> loadedValues(const Effects &effects) {
  SetVector<const Value *> values;
  for (const Access &access : effects.accesses)
    if (isa<LoadInst>(access.instruction))
      values.insert(access.instruction);
  for (size_t next = 0; next < values.size(); next++)
    values.insert_range(values[next]->users());
  return values;
}

class Stager {
public:
  Stager(const Slicer &slicer, const Arguments &arguments, const Effects &effects)
      : slicer(slicer), arguments(arguments), effects(effects) {
    SetVector<const Value *> loaded = loadedValues(effects);
    for (const Access &access : effects.accesses)
      if ((access.origins.unknown || loaded.contains(access.pointer)) &&
          candidates.size() <= mostCandidates) {
        candidates.push_back(&access);
        if (isa<LoadInst>(access.instruction))
          indirectLoads[access.instruction] = &access;
      }
  }

  /// 0 if no stage can find its range.
  int stageOf(const Access &access) {
    auto found = stages.find(&access);
    return found != stages.end() ? found->second : stages[&access] = findStage(access);
  }

  std::vector<const Access *> candidates;

private:
  /// Whether it gives the same value in a kernel that writes nothing.
  bool isRepeatable(const LoadInst &load) const {
    SmallVector<const Value *> objects;
    getUnderlyingObjects(load.getPointerOperand(), objects, nullptr, 0);
    return load.isSimple() && none_of(objects, [&](const Value *object) {
             const auto *argument = dyn_cast<Argument>(object);
             auto variable = effects.variables.find(object->getName().str());
             return isShared(*object) ||
                    (argument && argument->hasByValAttr() &&
                     !arguments.unchanged.count(argument)) ||
                    (isa<GlobalVariable>(object) && variable != effects.variables.end() &&
                     variable->second.isWritten());
           });
  }

  bool isRepeatable(const Instruction &instruction) const {
    if (const auto *load = dyn_cast<LoadInst>(&instruction))
      return isRepeatable(*load);
    // Floating arithmetic may round otherwise in another kernel, which fuses other operations.
    if (const auto *call = dyn_cast<CallBase>(&instruction))
      return call->doesNotAccessMemory() && !call->isConvergent() && !isFloating(call) &&
             none_of(call->args(), [](const Use &use) { return isFloating(use); });
    return !instruction.mayReadOrWriteMemory() && !isa<AllocaInst>(instruction) &&
           !(instruction.isBinaryOp() && isFloating(&instruction));
  }

  int findStage(const Access &access) {
    Slice slice;
    slicer.addSliceOf(access, slice);
    if (slice.contains(access.instruction) ||
        !all_of(slice, [&](const Instruction *each) { return isRepeatable(*each); }))
      return 0;
    int stage = 1;
    for (const Instruction *instruction : slice) {
      const Access *load = indirectLoads.lookup(instruction);
      if (load && stageOf(*load) == 0)
        return 0;
      stage = std::max(stage, load ? stageOf(*load) + 1 : 1);
    }
    return stage <= GS_MAX_STAGES ? stage : 0;
  }

  const Slicer &slicer;
  const Arguments &arguments;
  const Effects &effects;
  DenseMap<const Instruction *, const Access *> indirectLoads;
  std::map<const Access *, int> stages;
};

void noteInput(Probes &probes, const Arguments &arguments, const Value *value, const User *user) {
  const auto *argument = dyn_cast<Argument>(value);
  const Field *field = arguments.fieldOf(value);
  if (const auto *load = dyn_cast<LoadInst>(value); load && !field) {
    probes.readsVariables |= !originsOf(load->getPointerOperand(), arguments).variables.empty();
    argument = dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand(), 0));
    argument = argument && argument->hasByValAttr() ? argument : nullptr;
  } else if (argument && argument->hasByValAttr() &&
             isa_and_nonnull<LoadInst, GetElementPtrInst, AddrSpaceCastInst>(user)) {
    // The loads say which of its members count.
    return;
  }
  field = !field && argument ? &arguments.parameters[argument->getArgNo()] : field;
  if (field && field->size > probes.argumentsRead[field->offset].size)
    probes.argumentsRead[field->offset] = *field;
}
} // namespace

Probes::Probes(const Function &kernel, const Arguments &arguments, const Effects &effects)
    : slicer(kernel) {
  Stager stager(slicer, arguments, effects);
  // The fields of an array may lie far apart, so each access has its own range. If there are many,
  // one serves all of an argument's; but each loaded pointer may lead to another buffer.
  bool areFew = stager.candidates.size() <= mostOwnRanges;
  std::map<std::tuple<int, bool, std::set<int>, const Access *>, int> slots;
  for (const Access *access : stager.candidates) {
    int stage = stager.stageOf(*access);
    std::tuple key(stage, access->kind >= GS_WRITE, access->origins.arguments,
                   areFew || access->origins.unknown ? access : nullptr);
    if (stage == 0)
      continue;
    accesses[access] = {stage, slots.emplace(key, static_cast<int>(slots.size())).first->second};
    stages.resize(std::max<size_t>(stages.size(), stage));
    slicer.addSliceOf(*access, stages[stage - 1]);
    for (const Value *value : {access->pointer, access->length})
      if (value)
        noteInput(*this, arguments, value, nullptr);
  }
  if (slots.size() > GS_MAX_PROBES || stager.candidates.size() > mostCandidates) {
    accesses.clear();
    stages.clear();
  }
  for (const Slice &slice : stages)
    for (const Instruction *instruction : slice) {
      noteInput(*this, arguments, instruction, nullptr);
      for (const Value *operand : instruction->operand_values())
        if (isa<Argument>(operand))
          noteInput(*this, arguments, operand, instruction);
    }
}

int Probes::stageFedBy(const Instruction *load) const {
  auto first = find_if(stages, [&](const Slice &slice) { return slice.contains(load); });
  return first == stages.end() ? 0 : static_cast<int>(first - stages.begin()) + 1;
}

std::string inspectorFingerprint(const Function &kernel, const Effects &effects,
                                 const Probes &probes) {
  std::string text = fingerprint(kernel);
  for (const Access &access : effects.accesses) {
    Probe probe = probes.accesses.lookup(&access);
    text += formatv(" {0}:{1}", probe.stage, probe.slot);
  }
  return formatv("{0:x-16}", xxh3_64bits(text));
}

} // namespace gridsplit
