#include "passes/effects.h"

#include "host-transform/host_pass.h"
#include "passes/known_calls.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstVisitor.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace gridsplit {

namespace {
// The driver's classic limit, which the partitioned kernel's extra arguments must also fit.
constexpr int mostArgumentBytes = 4096 - 4 - sizeof(gs_part_arguments);

bool isShared(const Value &pointer) {
  return pointer.getType()->getPointerAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
}

bool isFixedTable(const GlobalVariable &variable) {
  if (!variable.hasDefinitiveInitializer())
    return false;
  return variable.isConstant() ||
         (variable.hasLocalLinkage() && variable.getName().starts_with("__cudart_"));
}

class EffectFinder : public InstVisitor<EffectFinder> {
public:
  EffectFinder(const Arguments &arguments, Effects &effects)
      : arguments(arguments), effects(effects) {}

  void refuse(const char *name, const Twine &cause, const Instruction *at) {
    if (!effects.refusal)
      effects.refusal = {name, cause.str(), at ? at->getDebugLoc() : DebugLoc()};
  }

  void visitLoadInst(LoadInst &load) {
    addTyped(load, load.getPointerOperand(), load.isSimple() ? GS_READ : GS_WATCH, load.getType());
  }

  void visitStoreInst(StoreInst &store) {
    forbidEscape(store.getValueOperand(), store);
    addTyped(store, store.getPointerOperand(), GS_WRITE, store.getValueOperand()->getType());
  }

  void visitAtomicRMWInst(AtomicRMWInst &atomic) { addAtomic(atomic); }
  void visitAtomicCmpXchgInst(AtomicCmpXchgInst &atomic) { addAtomic(atomic); }

  void visitMemIntrinsic(MemIntrinsic &call) {
    std::optional<int> size;
    if (auto *length = dyn_cast<ConstantInt>(call.getLength());
        length && length->getValue().isIntN(30))
      size = static_cast<int>(length->getZExtValue());
    if (size == 0)
      return;
    add(call, call.getRawDest(), GS_WRITE, size);
    if (auto *copy = dyn_cast<MemTransferInst>(&call))
      add(call, copy->getRawSource(), call.isVolatile() ? GS_WATCH : GS_READ, size);
  }

  void visitCallBase(CallBase &call) {
    if (isDeviceFence(call) || isHarmless(call)) {
      auto *intrinsic = dyn_cast<IntrinsicInst>(&call);
      if (!intrinsic || !intrinsic->isAssumeLikeIntrinsic())
        visitInstruction(call);
      return;
    }
    effects.reachesAnything = true;
    refuse("UnknownCall", "it uses " + describeCallee(call) + ", whose effects are not known",
           &call);
  }

  // Arguments move by one distance on each device, so they can be compared only with each other.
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
        forbidEscape(operand, instruction);
  }

private:
  void forbidEscape(const Value *value, const Instruction &user) {
    if (!value->getType()->isPointerTy())
      return;
    Origins origins = originsOf(value, arguments);
    if (!origins.variables.empty())
      refuse("VariableEscapes",
             "it uses the address of a module variable, which would differ between devices", &user);
    if (!origins.arguments.empty())
      refuse("PointerEscapes",
             "it uses the value of the pointer '" +
                 effects.pointers[*origins.arguments.begin()].name +
                 "', which would differ between devices",
             &user);
  }

  void addAtomic(Instruction &atomic) {
    for (const Value *operand : drop_begin(atomic.operand_values()))
      forbidEscape(operand, atomic);
    if (addTyped(atomic, atomic.getOperand(0), GS_UPDATE, atomic.getOperand(1)->getType()) &&
        !atomic.use_empty())
      refuse("AtomicResult",
             "it uses the result of an atomic, so its blocks may talk to each other", &atomic);
  }

  bool addTyped(Instruction &instruction, const Value *pointer, gs_access_kind kind, Type *type) {
    return add(instruction, pointer, kind, instruction.getDataLayout().getTypeStoreSize(type));
  }

  void addVariable(const GlobalVariable &variable, gs_access_kind kind, const Instruction &user) {
    uint64_t size = user.getDataLayout().getTypeAllocSize(variable.getValueType());
    std::string name = "the module variable '" + demangle(variable.getName()) + "'";
    if (kind != GS_READ)
      refuse("VariableWrite", "it writes or watches " + name + ", of which each device has its own",
             &user);
    else if (variable.getSection() == GS_MANAGED_SECTION || variable.isDeclaration() ||
             size > GS_MAX_VARIABLE_BYTES)
      refuse("VariableRead", "it reads " + name + ", which is managed, external or over 64 KiB",
             &user);
    else
      effects.variables[variable.getName().str()] = {variable.getName().str(), 0,
                                                     static_cast<int>(size)};
  }

  /// Returns whether the access can reach an argument's memory.
  bool add(Instruction &instruction, const Value *pointer, gs_access_kind kind,
           std::optional<int> size) {
    Origins origins = originsOf(pointer, arguments);
    if (origins.unknown) {
      effects.reachesAnything = true;
      refuse("UnknownPointer",
             "it follows a pointer that comes from memory or from an integer, not from an argument",
             &instruction);
    }
    for (const GlobalVariable *variable : origins.variables)
      addVariable(*variable, kind, instruction);
    if (origins.arguments.empty())
      return false;
    effects.accesses.push_back({&instruction, pointer, origins, kind, size});
    return true;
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
      if (bytes.overlaps(pointer))
        finder.refuse("PointerBytes", "it reads the bytes of the pointer '" + pointer.name + "'",
                      load);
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
