#include "passes/skeleton.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace gridsplit {

namespace {
std::set<Term> freeTerms(const Query &query) {
  std::set<Term> terms;
  query.forEachPolynomial([&](const Polynomial &polynomial) {
    for (const auto &[term, factor] : polynomial.terms())
      terms.insert(term);
  });
  for (const QueryLoop &loop : query.loops)
    terms.erase({loop.counter, {}});
  terms.erase(Term{});
  return terms;
}

class SkeletonBuilder {
public:
  SkeletonBuilder(Skeleton &skeleton, const Query &query)
      : skeleton(skeleton), query(query), builder(skeleton.module.getContext()) {
    std::set<Term> terms = freeTerms(query);
    std::vector<Type *> types(terms.size() + query.loops.size() + 1, builder.getInt64Ty());
    types.back() = builder.getPtrTy();
    skeleton.function = Function::Create(FunctionType::get(builder.getVoidTy(), types, false),
                                         Function::ExternalLinkage, "skeleton", skeleton.module);
    nextArgument = skeleton.function->arg_begin();
    for (const Term &term : terms) {
      skeleton.parameters[nextArgument] = term;
      symbols[term] = nextArgument++;
    }
  }

  void build() {
    builder.SetInsertPoint(newBlock());
    jumpToNewBlock();

    buildNest(0);
    jumpToNewBlock();
    builder.CreateRetVoid();
  }

private:
  BasicBlock *newBlock() { return BasicBlock::Create(builder.getContext(), "", skeleton.function); }

  void jumpToNewBlock() {
    BasicBlock *block = newBlock();
    builder.CreateBr(block);
    builder.SetInsertPoint(block);
  }

  Value *emit(const Polynomial &polynomial) {
    Value *sum = builder.getInt64(polynomial.coefficient({}));
    for (const auto &[term, factor] : polynomial.terms())
      if (!(term == Term{}))
        sum = builder.CreateNSWAdd(sum,
                                   builder.CreateNSWMul(symbols[term], builder.getInt64(factor)));
    return sum;
  }

  Value *emit(const Condition &condition) {
    if (condition.kind() == Condition::Kind::NotNegative)
      return builder.CreateICmpSGE(emit(condition.value()), builder.getInt64(0));
    bool isAll = condition.kind() == Condition::Kind::All;
    Value *result = nullptr;
    for (const Condition &operand : condition.operands())
      result = result ? builder.CreateBinOp(isAll ? Instruction::And : Instruction::Or, result,
                                            emit(operand))
                      : emit(operand);
    return result ? result : builder.getInt1(isAll);
  }

  const Instruction *store() {
    Value *array = skeleton.function->getArg(skeleton.function->arg_size() - 1);
    return builder.CreateStore(builder.getInt8(0), array);
  }

  // One combined guard makes Polly give up, so each has its own store and isl intersects them.
  const Instruction *storeIf(const Condition &condition) {
    BasicBlock *taken = newBlock(), *after = newBlock();
    builder.CreateCondBr(emit(condition), taken, after);
    builder.SetInsertPoint(taken);
    const Instruction *marker = store();
    builder.CreateBr(after);
    builder.SetInsertPoint(after);
    return marker;
  }

  void buildBody() {
    skeleton.iteration = store();

    for (const Condition &condition : query.conditions)
      skeleton.conditions.push_back(storeIf(condition));
  }

  void buildNest(size_t level) {
    if (level == query.loops.size())
      return buildBody();
    const QueryLoop &loop = query.loops[level];
    BasicBlock *preheader = builder.GetInsertBlock();
    jumpToNewBlock();
    PHINode *counter = builder.CreatePHI(builder.getInt64Ty(), 2);
    symbols[{loop.counter, {}}] = counter;
    buildNest(level + 1);
    jumpToNewBlock();
    counter->addIncoming(builder.getInt64(0), preheader);
    counter->addIncoming(builder.CreateNSWAdd(counter, builder.getInt64(1)),
                         builder.GetInsertBlock());
    // Polly silently drops the parameter values that make a loop endless, so every loop has an end.
    Value *again = builder.CreateICmpSLT(counter, nextArgument++);
    again = builder.CreateAnd(again, emit(loop.continues));
    BasicBlock *exit = newBlock();
    builder.CreateCondBr(again, counter->getParent(), exit);
    builder.SetInsertPoint(exit);
  }

  Skeleton &skeleton;
  const Query &query;
  IRBuilder<> builder;
  std::map<Term, Value *> symbols;
  Argument *nextArgument = nullptr;
};
} // namespace

Skeleton::Skeleton(const Query &query, LLVMContext &context) : module("skeleton", context) {
  SkeletonBuilder(*this, query).build();
}

} // namespace gridsplit
