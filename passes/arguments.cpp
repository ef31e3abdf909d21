#include "passes/arguments.h"

#include "passes/source_names.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace gridsplit {

namespace {
/// False if anything but loads uses `pointer`.
bool collectLoads(const Value &pointer, std::vector<const LoadInst *> &loads) {
  return all_of(pointer.users(), [&](const User *user) {
    if (const auto *load = dyn_cast<LoadInst>(user)) {
      loads.push_back(load);
      return true;
    }
    return isa<GetElementPtrInst, AddrSpaceCastInst>(user) && collectLoads(*user, loads);
  });
}

void addMembers(Arguments &arguments, const Argument &argument, const Field &whole) {
  std::vector<const LoadInst *> loads;
  if (!collectLoads(argument, loads))
    return;
  arguments.unchanged.insert(&argument);
  const DataLayout &layout = argument.getParent()->getDataLayout();
  for (const LoadInst *load : loads) {
    Type *type = load->getType();
    int size = static_cast<int>(layout.getTypeStoreSize(type));
    APInt distance(64, 0);
    const Value *base =
        load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, distance, true);
    if (base != &argument || distance.sgt(whole.size - size) || distance.isNegative()) {
      // An array member has a run-time index. Only these types can carry a pointer's bytes.
      if (!type->isFloatingPointTy() && (size == 1 || size >= 8))
        arguments.rawLoads[load] = whole;
      continue;
    }
    int offset = static_cast<int>(distance.getSExtValue());
    std::string name = sourceName(*load);
    Field member{whole.name + "." + (name.empty() ? "at" + std::to_string(offset) : name),
                 whole.offset + offset, size};
    // Members of different members can have one name.
    if (any_of(make_second_range(arguments.fields), [&](const Field &other) {
          return other.name == member.name && other.offset != member.offset;
        }))
      member.name += ".at" + std::to_string(offset);
    arguments.fields[load] = member;
    if (!type->isPointerTy())
      arguments.rawLoads[load] = member;
  }
}
} // namespace

std::vector<Field> parameterLayout(const Function &kernel) {
  const DataLayout &layout = kernel.getDataLayout();
  std::vector<Field> parameters;
  uint64_t end = 0;
  for (const Argument &argument : kernel.args()) {
    Type *type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    Align alignment = layout.getABITypeAlign(type);
    if (argument.hasByValAttr())
      alignment = std::max(alignment, argument.getParamAlign().valueOrOne());
    uint64_t offset = alignTo(end, alignment);
    end = offset + layout.getTypeAllocSize(type);
    parameters.push_back({argument.hasName() ? argument.getName().str()
                                             : "arg" + std::to_string(argument.getArgNo()),
                          static_cast<int>(offset), static_cast<int>(end - offset)});
  }
  return parameters;
}

Arguments::Arguments(const Function &kernel) : parameters(parameterLayout(kernel)) {
  for (const Argument &argument : kernel.args()) {
    if (argument.hasByValAttr())
      addMembers(*this, argument, parameters[argument.getArgNo()]);
    else if (!argument.use_empty())
      fields[&argument] = parameters[argument.getArgNo()];
  }
}

const Field *Arguments::fieldOf(const Value *value) const {
  const auto *found = fields.find(value);
  return found == fields.end() ? nullptr : &found->second;
}

} // namespace gridsplit
