#include "passes/effects.h"

#include "host-transform/host_pass.h"
#include "passes/known_calls.h"
#include "passes/source_names.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstVisitor.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace gridsplit {

namespace {
// The driver's classic limit, which the partitioned kernel's extra arguments must also fit.
constexpr int mostArgumentBytes = 4096 - 8 - sizeof(gs_part_arguments);

bool isFixedTable(const GlobalVariable &variable) {
  if (!variable.hasDefinitiveInitializer())
    return false;
  return variable.isConstant() ||
         (variable.hasLocalLinkage() && variable.getName().starts_with("__cudart_"));
}

/// What to change, by the refusal's name.
const StringMap<const char *> advice = {
    {"AtomicResult", "give each block its own counter, take the result in a later kernel, or use "
                     "atomicAdd, atomicMin or atomicMax in place of a loop of atomicCAS"},
    {"Cluster", "launch it without clusters"},
    {"DeviceFence", "end the kernel at the fence, and do the rest in a second one"},
    {"LargeArguments", "pass the large argument in device or constant memory"},
    {"UnknownCall",
     "move that to a kernel of its own; a function of another file can be compiled with -rdc"},
    {"VariableEscapes", "use an index into the variable"},
    {"VariableSize", "allocate it with cudaMalloc and pass it as an argument"},
    {"VariableWrite", "allocate it with cudaMalloc and pass it as an argument"},
};

constexpr gs_combiner noCombiner{GS_NO_OPERATOR, 1};

/// A store that is larger than its alignment is several stores to the hardware.
gs_combiner storeOf(uint64_t size, Align alignment) {
  return {GS_STORE, static_cast<int>(MinAlign(MinAlign(size, alignment.value()), 16))};
}

gs_combiner combinerOf(const Instruction &atomic) {
  static const std::map<AtomicRMWInst::BinOp, gs_operator> operators = {
      {AtomicRMWInst::Xchg, GS_STORE},
      {AtomicRMWInst::Add, GS_ADD},
      {AtomicRMWInst::Sub, GS_ADD},
      {AtomicRMWInst::FAdd, GS_FLOAT_ADD},
      {AtomicRMWInst::FSub, GS_FLOAT_ADD},
      {AtomicRMWInst::Min, GS_SIGNED_MIN},
      {AtomicRMWInst::Max, GS_SIGNED_MAX},
      {AtomicRMWInst::UMin, GS_UNSIGNED_MIN},
      {AtomicRMWInst::UMax, GS_UNSIGNED_MAX},
      {AtomicRMWInst::And, GS_AND},
      {AtomicRMWInst::Or, GS_OR},
      {AtomicRMWInst::Xor, GS_XOR}};
  const auto *update = dyn_cast<AtomicRMWInst>(&atomic);
  auto found = update ? operators.find(update->getOperation()) : operators.end();
  if (const auto *limit = dyn_cast<ConstantInt>(atomic.getOperand(1));
      update && limit && limit->isMinusOne() &&
      is_contained({AtomicRMWInst::UIncWrap, AtomicRMWInst::UDecWrap}, update->getOperation()))
    found = operators.find(AtomicRMWInst::Add);
  int bytes = static_cast<int>(atomic.getType()->getScalarSizeInBits() / 8);
  if (found == operators.end() || atomic.getType()->isVectorTy() || (bytes != 4 && bytes != 8))
    return noCombiner;
  return {found->second, bytes};
}

/// A variable has no footprint, so any index that is not a constant stands for all of it.
VariableUse useOf(const GlobalVariable &variable, int size, const Access &access) {
  APInt offset(64, 0);
  const Value *base =
      access.pointer->stripAndAccumulateConstantOffsets(variable.getDataLayout(), offset, true);
  if (base != &variable || access.length || offset.isNegative() || offset.sgt(size - access.size))
    return {access.combiner, 0, size};
  auto begin = static_cast<int>(offset.getSExtValue());
  return {access.combiner, begin, begin + access.size};
}

/// False if two uses then overlap that do not go together, as a read and a store do.
bool addUse(Variable &variable, const VariableUse &use) {
  auto same = find_if(variable.uses, [&](const VariableUse &other) {
    return gs_same_combiner(other.combiner, use.combiner);
  });
  VariableUse &own = same == variable.uses.end() ? variable.uses.emplace_back(use) : *same;
  own = {use.combiner, std::min(own.begin, use.begin), std::max(own.end, use.end)};
  return all_of(variable.uses, [&](const VariableUse &other) {
    auto [least, most] = std::minmax(own.combiner.with, other.combiner.with);
    return &other == &own || other.end <= own.begin || own.end <= other.begin ||
           (least == GS_NO_OPERATOR && most == GS_STORE);
  });
}

class EffectFinder : public InstVisitor<EffectFinder> {
public:
  EffectFinder(const Arguments &arguments, Effects &effects)
      : arguments(arguments), effects(effects) {}

  void refuse(const char *name, const Twine &cause, const Instruction *at) {
    if (!effects.refusal)
      effects.refusal = {name, cause.str(), advice.lookup(name),
                         at ? at->getDebugLoc() : DebugLoc()};
  }

  void visitLoadInst(LoadInst &load) {
    addTyped(load, load.getPointerOperand(), load.isSimple() ? GS_READ : GS_WATCH, load.getType(),
             noCombiner);
  }

  void visitStoreInst(StoreInst &store) {
    noteEscape(store.getValueOperand(), store);
    Type *type = store.getValueOperand()->getType();
    addTyped(store, store.getPointerOperand(), GS_WRITE, type,
             storeOf(store.getDataLayout().getTypeStoreSize(type), store.getAlign()));
  }

  void visitAtomicRMWInst(AtomicRMWInst &atomic) { addAtomic(atomic); }
  void visitAtomicCmpXchgInst(AtomicCmpXchgInst &atomic) { addAtomic(atomic); }

  void visitMemIntrinsic(MemIntrinsic &call) {
    const auto *constant = dyn_cast<ConstantInt>(call.getLength());
    bool isFixed = constant && constant->getValue().isIntN(30);
    int size = isFixed ? static_cast<int>(constant->getZExtValue()) : 1;
    const Value *length = isFixed ? nullptr : call.getLength();
    if (size == 0)
      return;
    add({&call,
         call.getRawDest(),
         {},
         GS_WRITE,
         size,
         length,
         storeOf(size, call.getDestAlign().valueOrOne())});
    if (auto *copy = dyn_cast<MemTransferInst>(&call))
      add({&call,
           copy->getRawSource(),
           {},
           call.isVolatile() ? GS_WATCH : GS_READ,
           size,
           length,
           noCombiner});
  }

  void visitCallBase(CallBase &call) {
    if (isDeviceFence(call) || isHarmless(call)) {
      auto *intrinsic = dyn_cast<IntrinsicInst>(&call);
      effects.dependsOnTiming |=
          intrinsic && intrinsic->getCalledFunction()->getName() == "llvm.nvvm.activemask";
      if (!intrinsic || !intrinsic->isAssumeLikeIntrinsic())
        visitInstruction(call);
      return;
    }
    effects.reachesAnything = true;
    refuse("UnknownCall", "it uses " + describeCallee(call) + ", whose effects are not known",
           &call);
  }

  // Arguments move by one distance on each device, so comparing two of them needs no care.
  void visitICmpInst(ICmpInst &compare) {
    if (!compare.getOperand(0)->getType()->isPointerTy())
      return;
    Origins left = originsOf(compare.getOperand(0), arguments);
    Origins right = originsOf(compare.getOperand(1), arguments);
    if (left.unknown || right.unknown || !left.variables.empty() || !right.variables.empty())
      visitInstruction(compare);
  }

  void visitGetElementPtrInst(GetElementPtrInst &address) {
    if (address.getType()->isVectorTy())
      visitInstruction(address);
  }
  void visitAddrSpaceCastInst(AddrSpaceCastInst &) {}
  void visitPHINode(PHINode &) {}
  void visitSelectInst(SelectInst &) {}

  void visitInstruction(Instruction &instruction) {
    if (isDeviceFence(instruction))
      refuse("DeviceFence", "it has a device-wide fence, so its blocks may talk to each other",
             &instruction);
    for (const Value *operand : instruction.operand_values())
      if (!isa<Function>(operand))
        noteEscape(operand, instruction);
  }

private:
  void noteEscape(const Value *value, const Instruction &user) {
    if (!value->getType()->isPointerTy())
      return;
    Origins origins = originsOf(value, arguments);
    if (!origins.variables.empty())
      refuse("VariableEscapes",
             "it uses the address of a module variable, which would differ between devices", &user);
    effects.usesPointerValues |= !origins.arguments.empty();
  }

  void addAtomic(Instruction &atomic) {
    for (const Value *operand : drop_begin(atomic.operand_values()))
      noteEscape(operand, atomic);
    gs_combiner combiner = combinerOf(atomic);
    effects.dependsOnTiming |=
        !atomic.use_empty() ||
        is_contained({GS_NO_OPERATOR, GS_STORE, GS_FLOAT_ADD}, combiner.with);
    if (addTyped(atomic, atomic.getOperand(0), GS_UPDATE, atomic.getOperand(1)->getType(),
                 combiner) &&
        !atomic.use_empty())
      refuse("AtomicResult",
             "it uses the result of an atomic, so its blocks may talk to each other", &atomic);
  }

  bool addTyped(Instruction &instruction, const Value *pointer, gs_access_kind kind, Type *type,
                gs_combiner combiner) {
    int size = static_cast<int>(instruction.getDataLayout().getTypeStoreSize(type));
    return add({&instruction, pointer, {}, kind, size, nullptr, combiner});
  }

  void addVariable(const GlobalVariable &variable, const Access &access) {
    uint64_t size = access.instruction->getDataLayout().getTypeAllocSize(variable.getValueType());
    std::string name = "the module variable '" + sourceNameOf(variable) + "'";
    if (variable.getSection() == GS_MANAGED_SECTION || variable.isDeclaration() ||
        size > GS_MAX_VARIABLE_BYTES)
      return refuse("VariableSize",
                    "it uses " + name + ", which is managed, external or over 256 MiB",
                    access.instruction);
    Variable &known = effects.variables[variable.getName().str()];
    known.size = static_cast<int>(size);
    if (access.kind == GS_WATCH ||
        (access.kind != GS_READ && access.combiner.with == GS_NO_OPERATOR) ||
        !addUse(known, useOf(variable, known.size, access)))
      refuse("VariableWrite", "it watches " + name + ", or changes it in ways that do not combine",
             access.instruction);
  }

  /// Returns whether the access can reach memory that other blocks can.
  bool add(Access access) {
    const Origins &origins = access.origins = originsOf(access.pointer, arguments);
    effects.reachesAnything |= origins.unknown;
    effects.usesPointerValues |= origins.unknown;
    for (const GlobalVariable *variable : origins.variables)
      addVariable(*variable, access);
    if (origins.unknown || !origins.arguments.empty())
      effects.accesses.push_back(access);
    return origins.unknown || !origins.arguments.empty() || !origins.variables.empty();
  }

  const Arguments &arguments;
  Effects &effects;
};

void checkSignature(const Function &kernel, const Arguments &arguments, Effects &effects,
                    EffectFinder &finder) {
  for (const auto &[value, field] : arguments.fields)
    if (value->getType()->isPointerTy() && !isShared(*value))
      effects.pointers.emplace(field.offset, field);
  for (const auto &[load, bytes] : arguments.rawLoads)
    for (const auto &[offset, pointer] : effects.pointers)
      effects.usesPointerValues |= bytes.overlaps(pointer);
  const auto &parameters = arguments.parameters;
  if (!parameters.empty() && parameters.back().offset + parameters.back().size > mostArgumentBytes)
    finder.refuse("LargeArguments",
                  "its arguments take more than " + Twine(mostArgumentBytes) + " bytes", nullptr);
  for (const char *attribute :
       {"nvvm.cluster_dim", "nvvm.maxclusterrank", "nvvm.blocksareclusters"})
    if (kernel.hasFnAttribute(attribute))
      finder.refuse("Cluster", "its blocks form clusters", nullptr);
}
} // namespace

bool isShared(const Value &pointer) {
  return pointer.getType()->getPointerAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
}

Origins originsOf(const Value *pointer, const Arguments &arguments) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  Origins origins;
  for (const Value *object : objects) {
    const auto *variable = dyn_cast<GlobalVariable>(object);
    const auto *argument = dyn_cast<Argument>(object);
    if (isShared(*object) || isa<AllocaInst, ConstantPointerNull, UndefValue>(object) ||
        (argument && argument->hasByValAttr()) || (variable && isFixedTable(*variable)))
      origins.other = true;
    else if (const Field *field = arguments.fieldOf(object))
      origins.arguments.insert(field->offset);
    else if (variable)
      origins.variables.insert(variable);
    else
      origins.unknown = true;
  }
  return origins;
}

Effects findEffects(const Function &kernel, const Arguments &arguments) {
  Effects effects;
  EffectFinder finder(arguments, effects);
  checkSignature(kernel, arguments, effects, finder);
  finder.visit(const_cast<Function &>(kernel));
  return effects;
}

} // namespace gridsplit
