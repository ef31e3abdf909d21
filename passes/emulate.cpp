// gridsplit-emulate: device IR to CPU code in the form of runtime/emulator/image.h.
// Whatever only a GPU can do becomes a call to the emulator, so that this pass knows none of it.
#include "host-transform/host_pass.h"
#include "passes/arguments.h"
#include "passes/inline_ptx.h"
#include "passes/kernel_module.h"
#include "passes/known_calls.h"
#include "passes/passes.h"
#include "runtime/emulator/image.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <map>

using namespace llvm;

namespace gridsplit {

namespace {
class Lowering {
public:
  explicit Lowering(Module &module) : module(module), builder(module.getContext()) {}

  void run() {
    StripDebugInfo(module);
    removeFromUsedLists(module, [](Constant *) { return true; });
    defineDynamicSharedMemory();
    std::vector<Constant *> variables = describeVariables();
    instructionCount = new GlobalVariable(module, builder.getInt64Ty(), false,
                                          GlobalValue::InternalLinkage, number(0), "instructions");
    std::vector<Function *> kernels;
    uint64_t architecture = 0;
    for (Function &function : make_early_inc_range(module)) {
      if (isKernel(function)) {
        kernels.push_back(&function);
        function.getFnAttribute("target-cpu")
            .getValueAsString()
            .substr(3)
            .rtrim("af")
            .getAsInteger(10, architecture);
      }
      if (!function.isDeclaration())
        lowerFunction(function);
    }
    std::vector<Constant *> entries;
    entries.reserve(kernels.size());
    for (Function *kernel : kernels)
      entries.push_back(describeKernel(*kernel));
    GlobalVariable *image = constant(
        record({number(GS_IMAGE_VERSION), number(architecture), number(entries.size()),
                table(entries), number(variables.size()), table(variables), instructionCount}));
    image->setName(GS_IMAGE_SYMBOL);
    image->setLinkage(GlobalValue::ExternalLinkage);
    retarget();
  }

private:
  Constant *number(uint64_t value) { return builder.getInt64(value); }
  Constant *record(ArrayRef<Constant *> members) {
    return ConstantStruct::getAnon(module.getContext(), members);
  }
  GlobalVariable *constant(Constant *value) {
    return new GlobalVariable(module, value->getType(), true, GlobalValue::PrivateLinkage, value);
  }
  Constant *table(ArrayRef<Constant *> records) { return constant(record(records)); }
  Constant *text(StringRef value) {
    return constant(ConstantDataArray::getString(module.getContext(), value));
  }

  /// Blocks run one after another, so plain variables serve as shared memory.
  void defineDynamicSharedMemory() {
    GlobalVariable *memory = nullptr;
    for (GlobalVariable &variable : make_early_inc_range(module.globals())) {
      if (!variable.isDeclaration() || variable.getAddressSpace() != NVPTXAS::ADDRESS_SPACE_SHARED)
        continue;
      if (!memory) {
        Type *type = ArrayType::get(builder.getInt8Ty(), GS_IMAGE_SHARED_BYTES);
        memory = new GlobalVariable(module, type, false, GlobalValue::InternalLinkage,
                                    Constant::getNullValue(type), "dynamic.shared", nullptr,
                                    GlobalValue::NotThreadLocal, NVPTXAS::ADDRESS_SPACE_SHARED);
        memory->setAlignment(Align(1024));
      }
      variable.replaceAllUsesWith(memory);
      variable.eraseFromParent();
    }
  }

  static int kindOf(const GlobalVariable &variable) {
    if (variable.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED)
      return GS_IMAGE_SHARED;
    return variable.getSection() == GS_MANAGED_SECTION ? GS_IMAGE_MANAGED : GS_IMAGE_GLOBAL;
  }

  std::vector<Constant *> describeVariables() {
    std::vector<Constant *> records;
    for (GlobalVariable *variable : to_vector(make_pointer_range(module.globals()))) {
      if (variable->isDeclaration() || variable->getName().starts_with("llvm."))
        continue;
      // The host writes even __constant__ variables.
      variable->setConstant(false);
      records.push_back(
          record({text(variable->getName()),
                  ConstantExpr::getPointerBitCastOrAddrSpaceCast(variable, builder.getPtrTy()),
                  number(module.getDataLayout().getTypeAllocSize(variable->getValueType())),
                  number(kindOf(*variable))}));
      variable->setSection("");
    }
    return records;
  }

  CallInst *callImport(const std::string &name, FunctionType *type, ArrayRef<Value *> arguments) {
    GlobalVariable *&slot = slots[name];
    if (!slot) {
      slot = new GlobalVariable(module, builder.getPtrTy(), false, GlobalValue::InternalLinkage,
                                ConstantPointerNull::get(builder.getPtrTy()), "import");
      importNames[slot] = name;
    }
    CallInst *call =
        builder.CreateCall(type, builder.CreateLoad(builder.getPtrTy(), slot), arguments);
    for (auto [index, argument] : enumerate(arguments))
      if (argument->getType()->isIntegerTy(1))
        call->addParamAttr(index, Attribute::ZExt);
    return call;
  }

  void checkAccess(Use &pointer, Value *size, int rights) {
    const Value *object = getUnderlyingObject(pointer.get(), 0);
    const auto *argument = dyn_cast<Argument>(object);
    unsigned space = pointer->getType()->getPointerAddressSpace();
    if (isa<AllocaInst, GlobalVariable>(object) || (argument && argument->hasByValAttr()) ||
        (space != NVPTXAS::ADDRESS_SPACE_GENERIC && space != NVPTXAS::ADDRESS_SPACE_GLOBAL))
      return;
    Type *word = builder.getInt64Ty();
    pointer.set(callImport(GS_IMPORT_ACCESS,
                           FunctionType::get(pointer->getType(), {word, word, word}, false),
                           {builder.CreatePtrToInt(pointer.get(), word),
                            builder.CreateZExtOrTrunc(size, word), number(rights)}));
  }

  void checkAccess(Use &pointer, Type *type, int rights) {
    checkAccess(pointer, number(module.getDataLayout().getTypeStoreSize(type)), rights);
  }

  void lowerCall(CallInst &call) {
    const Function *callee = call.getCalledFunction();
    bool isForeign = callee && callee->isDeclaration() &&
                     (!callee->isIntrinsic() || callee->isTargetIntrinsic() ||
                      callee->getIntrinsicID() == Intrinsic::trap);
    if (!isForeign && !call.isInlineAsm()) {
      call.removeFnAttr(Attribute::Memory);
      return;
    }
    call.replaceAllUsesWith(callImport(callee ? callee->getName().str() : describeCallee(call),
                                       call.getFunctionType(), to_vector_of<Value *>(call.args())));
    call.eraseFromParent();
  }

  /// PTX shifts everything out where x86 takes the amount modulo the width, and programs rely on
  /// it.
  void clampShift(Instruction &shift) {
    Type *type = shift.getType();
    Value *amount = shift.getOperand(1),
          *most = ConstantInt::get(type, type->getScalarSizeInBits() - 1);
    shift.dropPoisonGeneratingFlags();
    shift.setOperand(1, builder.CreateBinaryIntrinsic(Intrinsic::umin, amount, most));
    if (shift.getOpcode() != Instruction::AShr)
      shift.setOperand(0, builder.CreateSelect(builder.CreateICmpUGT(amount, most),
                                               Constant::getNullValue(type), shift.getOperand(0)));
  }

  void countInstructions(BasicBlock &block) {
    Constant *size = number(std::distance(block.getFirstNonPHIIt(), block.end()));
    builder.SetInsertPoint(block.getTerminator());
    builder.CreateStore(
        builder.CreateAdd(builder.CreateLoad(builder.getInt64Ty(), instructionCount), size),
        instructionCount);
  }

  void lowerFunction(Function &function) {
    liftInlinePtx(function, [](StringRef) { return true; });
    for (BasicBlock &block : function)
      countInstructions(block);
    for (Instruction *instruction : to_vector(make_pointer_range(instructions(function)))) {
      builder.SetInsertPoint(instruction);
      instruction->dropUnknownNonDebugMetadata();
      // Such code counts on a warp's threads moving in step, or waits for another thread.
      if (instruction->isVolatile() || isa<AtomicCmpXchgInst>(instruction))
        callImport(GS_IMPORT_YIELD, FunctionType::get(builder.getVoidTy(), false), {});
      if (isa<LoadInst>(instruction)) {
        checkAccess(instruction->getOperandUse(0), instruction->getType(), GS_IMAGE_READ);
      } else if (isa<StoreInst>(instruction)) {
        checkAccess(instruction->getOperandUse(1), instruction->getOperand(0)->getType(),
                    GS_IMAGE_WRITE);
      } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
        checkAccess(instruction->getOperandUse(0), instruction->getOperand(1)->getType(),
                    GS_IMAGE_READ | GS_IMAGE_WRITE);
      } else if (auto *bulk = dyn_cast<MemIntrinsic>(instruction)) {
        if (isa<MemTransferInst>(bulk))
          checkAccess(bulk->getOperandUse(1), bulk->getLength(), GS_IMAGE_READ);
        checkAccess(bulk->getOperandUse(0), bulk->getLength(), GS_IMAGE_WRITE);
      } else if (auto *call = dyn_cast<CallInst>(instruction)) {
        lowerCall(*call);
      } else if (instruction->isShift() && !isa<Constant>(instruction->getOperand(1))) {
        clampShift(*instruction);
      }
    }
    // These would misdescribe a function that now calls the emulator.
    function.setAttributes(function.getAttributes().removeFnAttributes(module.getContext()));
    if (isKernel(function))
      function.setCallingConv(CallingConv::C);
    function.setComdat(nullptr);
    function.setLinkage(GlobalValue::InternalLinkage);
  }

  Function *buildEntry(Function &kernel, ArrayRef<Field> parameters) {
    Function *entry =
        Function::Create(FunctionType::get(builder.getVoidTy(), {builder.getPtrTy()}, false),
                         Function::InternalLinkage, "entry", module);
    builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", entry));
    std::vector<Value *> arguments;
    for (auto [argument, field] : zip(kernel.args(), parameters)) {
      Value *place = builder.CreatePtrAdd(entry->getArg(0), number(field.offset));
      arguments.push_back(argument.hasByValAttr()
                              ? place
                              : builder.CreateAlignedLoad(argument.getType(), place, Align(1)));
    }
    builder.CreateCall(&kernel, arguments)->setAttributes(kernel.getAttributes());
    builder.CreateRetVoid();
    return entry;
  }

  Constant *describeKernel(Function &kernel) {
    std::vector<Field> layout = parameterLayout(kernel);
    std::vector<Constant *> parameters, imports;
    parameters.reserve(layout.size());
    for (const Field &field : layout)
      parameters.push_back(record({number(field.offset), number(field.size)}));
    for (const GlobalValue *value : reachableFrom(kernel))
      if (auto name = importNames.find(value); name != importNames.end())
        imports.push_back(record({text(name->second), slots[name->second]}));
    return record({text(kernel.getName()), buildEntry(kernel, layout), number(parameters.size()),
                   table(parameters), number(imports.size()), table(imports)});
  }

  void retarget() {
    for (Function &function : make_early_inc_range(module))
      if (function.isDeclaration() && function.use_empty())
        function.eraseFromParent();
    for (GlobalVariable &variable : module.globals())
      if (!variable.isDeclaration() && !variable.hasLocalLinkage() &&
          variable.getName() != GS_IMAGE_SYMBOL)
        variable.setVisibility(GlobalValue::HiddenVisibility);
    Triple host("x86_64-pc-linux-gnu");
    module.setTargetTriple(host);
    module.setDataLayout(host.computeDataLayout());
    module.setModuleInlineAsm("");
  }

  Module &module;
  IRBuilder<> builder;
  GlobalVariable *instructionCount = nullptr;
  std::map<std::string, GlobalVariable *> slots;
  std::map<const GlobalValue *, std::string> importNames;
};
} // namespace

void lowerForEmulator(Module &module) {
  Lowering(module).run();
}

} // namespace gridsplit
