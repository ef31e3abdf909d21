#include "passes/ptx_statement.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace gridsplit {

Value *reinterpret(IRBuilder<> &builder, Value *value, Type *type) {
  if (value->getType()->isPointerTy() && type->isPointerTy())
    return builder.CreatePointerBitCastOrAddrSpaceCast(value, type);
  const DataLayout &layout = builder.GetInsertBlock()->getDataLayout();
  auto bits = [&](Type *of) { return builder.getIntNTy(layout.getTypeSizeInBits(of)); };
  if (value->getType() == type)
    return value;
  value = builder.CreateZExtOrTrunc(builder.CreateBitOrPointerCast(value, bits(value->getType())),
                                    bits(type));
  return builder.CreateBitOrPointerCast(value, type);
}

namespace {
/// Splits at the commas that are outside braces.
SmallVector<StringRef> splitOperands(StringRef text) {
  SmallVector<StringRef> operands;
  for (text = text.trim(); !text.empty(); text = text.ltrim(", \t\r\n")) {
    size_t end = text.find(',', text.starts_with("{") ? text.find('}') : 0);
    operands.push_back(text.take_front(end).trim());
    text = text.substr(end);
  }
  return operands;
}

class Statement {
public:
  Statement(PtxState &state, StringRef text) : state(state), builder(state.builder) {
    if (text.consume_front("@")) {
      auto [predicate, rest] = getToken(text);
      guard = read(predicate, builder.getInt1Ty());
      text = rest;
    }
    auto [instruction, rest] = getToken(text);
    instruction.split(words, '.');
    operands = splitOperands(rest);
    for (StringRef word : drop_begin(words))
      if (Type *named = typeNamed(word)) {
        firstType = firstType ? firstType : named;
        firstIsSigned = type ? firstIsSigned : word.starts_with("s");
        type = named;
        isSigned = word.starts_with("s");
      }
  }

  bool run() {
    if (words[0] == "nanosleep" || words[0] == "prefetch")
      return true;
    if (!type || operands.size() < 2)
      return false;
    if (words[0] == "ld" || words[0] == "st")
      return access() && understood;
    Value *result = words[0] == "mov"                         ? move()
                    : words[0] == "cvt"                       ? convert()
                    : words[0] == "shfl"                      ? shuffle()
                    : words[0] == "vote"                      ? ballot()
                    : words[0] == "setp" || words[0] == "set" ? compare()
                    : words[0] == "selp"
                        ? builder.CreateSelect(source(3, builder.getInt1Ty()), source(1), source(2))
                    : type->isFPOrFPVectorTy() ? floating()
                                               : integer();
    if (result)
      write(operands[0].split('|').first.trim(), result);
    return result && understood;
  }

private:
  bool has(StringRef word) const { return is_contained(drop_begin(words), word); }

  /// Whether every modifier is a type or one of `allowed`.
  bool hasOnly(ArrayRef<StringRef> allowed) const {
    return all_of(drop_begin(words),
                  [&](StringRef word) { return typeNamed(word) || is_contained(allowed, word); });
  }

  Type *typeNamed(StringRef word) const {
    bool isPair = word.consume_back("x2");
    unsigned bits = 0;
    Type *named = StringSwitch<Type *>(word)
                      .Case("pred", builder.getInt1Ty())
                      .Case("f16", builder.getHalfTy())
                      .Case("bf16", builder.getBFloatTy())
                      .Case("f32", builder.getFloatTy())
                      .Case("f64", builder.getDoubleTy())
                      .Default(nullptr);
    if (word.find_first_of("bsu") == 0 && to_integer(word.drop_front(), bits, 10) && bits > 0 &&
        bits <= 128)
      named = builder.getIntNTy(bits);
    return named && isPair ? FixedVectorType::get(named, 2) : named;
  }

  Value *giveUp(Type *wanted) {
    understood = false;
    return PoisonValue::get(wanted);
  }

  Value *specialRegister(StringRef name) {
    std::string intrinsic = "llvm.nvvm.read.ptx.sreg." + name.str();
    std::replace(intrinsic.begin(), intrinsic.end(), '_', '.');
    Intrinsic::ID id = Intrinsic::lookupIntrinsicID(intrinsic);
    return id == Intrinsic::not_intrinsic ? nullptr : builder.CreateIntrinsic(id, {});
  }

  Value *literal(StringRef text, Type *wanted) {
    bool isNegative = text.consume_front("-");
    bool isBits = text.consume_front_insensitive("0f") || text.consume_front_insensitive("0d");
    uint64_t number = 0;
    double real = 0;
    if (!isBits && wanted->isFloatingPointTy())
      return to_float(text, real) ? ConstantFP::get(wanted, isNegative ? -real : real) : nullptr;
    if (text.rtrim("uU").getAsInteger(isBits ? 16 : 0, number))
      return nullptr;
    return builder.getInt64(isNegative ? -number : number);
  }

  Value *read(StringRef operand, Type *wanted) {
    if (operand.consume_front("!"))
      return builder.CreateNot(read(operand, wanted));
    if (operand.consume_front("{")) {
      SmallVector<StringRef> parts = splitOperands(operand.rtrim("}"));
      Type *part = builder.getIntNTy(wanted->getPrimitiveSizeInBits() / parts.size());
      Value *packed = PoisonValue::get(FixedVectorType::get(part, parts.size()));
      for (auto [index, name] : enumerate(parts))
        packed = builder.CreateInsertElement(packed, read(name, part), index);
      return reinterpret(builder, packed, wanted);
    }
    Value *value = state.registers.lookup(operand);
    if (!value)
      value =
          operand.starts_with("%") ? specialRegister(operand.ltrim("%")) : literal(operand, wanted);
    return value ? reinterpret(builder, value, wanted) : giveUp(wanted);
  }

  Value *source(size_t index, Type *wanted = nullptr) {
    wanted = wanted ? wanted : type;
    return index < operands.size() ? read(operands[index], wanted) : giveUp(wanted);
  }

  void write(StringRef operand, Value *value) {
    if (operand.consume_front("{")) {
      SmallVector<StringRef> parts = splitOperands(operand.rtrim("}"));
      Type *part = builder.getIntNTy(value->getType()->getPrimitiveSizeInBits() / parts.size());
      value = reinterpret(builder, value, FixedVectorType::get(part, parts.size()));
      for (auto [index, name] : enumerate(parts))
        write(name, builder.CreateExtractElement(value, index));
      return;
    }
    Value *&held = state.registers[operand];
    held = guard && held
               ? builder.CreateSelect(guard, value, reinterpret(builder, held, value->getType()))
               : value;
  }

  Value *move() { return hasOnly({}) ? source(1) : nullptr; }

  bool access() {
    bool isStore = words[0] == "st";
    auto [base, offset] = operands[isStore ? 0 : 1].trim("[] ").split('+');
    Value *pointer = state.registers.lookup(base.trim());
    int64_t distance = 0;
    if (guard || !pointer || !pointer->getType()->isPointerTy() ||
        (!offset.empty() && offset.trim().getAsInteger(0, distance)) || operands.size() != 2 ||
        !hasOnly({"global",  "nc",       "ca",   "cg",      "cs",
                  "cv",      "lu",       "wb",   "wt",      "v2",
                  "v4",      "volatile", "weak", "relaxed", "acquire",
                  "release", "cta",      "gpu",  "sys",     "L1::no_allocate",
                  "L2::128B"}))
      return false;
    pointer = builder.CreatePtrAdd(pointer, builder.getInt64(distance));
    Type *whole = has("v2") || has("v4") ? FixedVectorType::get(type, has("v2") ? 2 : 4) : type;
    // These loads pass the cache in order to see what other blocks write.
    bool watches = has("cv") || has("cg") || has("volatile") || has("relaxed") || has("acquire");
    if (isStore) {
      builder.CreateStore(source(1, whole), pointer, has("volatile"));
      return true;
    }
    Value *loaded = builder.CreateLoad(whole, pointer, watches);
    write(operands[0], isSigned && whole->isIntegerTy()
                           ? builder.CreateSExt(loaded, builder.getInt64Ty())
                           : loaded);
    return true;
  }

  Value *convert() {
    if (firstType->isVectorTy() && hasOnly({"rn"}) && type->isFloatTy()) {
      Value *pair =
          builder.CreateInsertElement(builder.CreateVectorSplat(2, source(2)), source(1), 1);
      return builder.CreateFPTrunc(pair, firstType);
    }
    if (!hasOnly({"rn", "rni", "rzi", "rmi", "rpi", "ftz"}) || firstType->isVectorTy() ||
        type->isVectorTy())
      return nullptr;
    Value *value = source(1);
    if (type->isIntegerTy())
      return firstType->isIntegerTy()
                 ? builder.CreateIntCast(value, firstType, isSigned)
                 : builder.CreateCast(isSigned ? Instruction::SIToFP : Instruction::UIToFP, value,
                                      firstType);
    value = builder.CreateFPExt(value, builder.getDoubleTy());
    for (auto [mode, rounding] : {std::pair{"rni", Intrinsic::roundeven},
                                  {"rzi", Intrinsic::trunc},
                                  {"rmi", Intrinsic::floor},
                                  {"rpi", Intrinsic::ceil}})
      value = has(mode) ? builder.CreateUnaryIntrinsic(rounding, value) : value;
    if (firstType->isIntegerTy())
      return builder.CreateIntrinsic(
          firstType, firstIsSigned ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, {value});
    // Through float where that is exact, since CPUs lack some direct conversions.
    return builder.CreateFPCast(
        type->isDoubleTy() ? value : builder.CreateFPTrunc(value, builder.getFloatTy()), firstType);
  }

  Value *compare() {
    static const StringRef orders[] = {"eq", "gt", "ge", "lt", "le", "ne"};
    const auto *order = find(orders, words[1].take_front(2));
    if (order == std::end(orders) || operands.size() != 3 || operands[0].contains('|') ||
        !hasOnly({words[1], "ftz"}))
      return nullptr;
    static const CmpInst::Predicate unsignedOrders[] = {CmpInst::ICMP_EQ,  CmpInst::ICMP_UGT,
                                                        CmpInst::ICMP_UGE, CmpInst::ICMP_ULT,
                                                        CmpInst::ICMP_ULE, CmpInst::ICMP_NE};
    CmpInst::Predicate predicate = unsignedOrders[order - orders];
    if (type->isFPOrFPVectorTy())
      predicate = static_cast<CmpInst::Predicate>(
          (words[1].ends_with("u") ? CmpInst::FCMP_UEQ : CmpInst::FCMP_OEQ) + (order - orders));
    else if (isSigned)
      predicate = ICmpInst::getSignedPredicate(predicate);
    Value *holds = builder.CreateCmp(predicate, source(1), source(2));
    if (words[0] == "setp")
      return holds;
    if (firstType->isFPOrFPVectorTy())
      return builder.CreateUIToFP(holds, firstType);
    return builder.CreateSExt(holds, type->isVectorTy() ? type->getWithNewType(builder.getInt16Ty())
                                                        : firstType);
  }

  Value *shuffle() {
    Intrinsic::ID id = Intrinsic::lookupIntrinsicID(
        ("llvm.nvvm.shfl.sync." + words[std::min<size_t>(2, words.size() - 1)] + ".i32p").str());
    if (guard || id == Intrinsic::not_intrinsic || !type->isIntegerTy(32))
      return nullptr;
    Value *pair = builder.CreateIntrinsic(id, {source(4), source(1), source(2), source(3)});
    write(operands[0].split('|').second.trim(), builder.CreateExtractValue(pair, 1));
    return builder.CreateExtractValue(pair, 0);
  }

  Value *ballot() {
    if (guard || !has("ballot") || !hasOnly({"ballot", "sync"}))
      return nullptr;
    return builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync,
                                   {source(2), source(1, builder.getInt1Ty())});
  }

  Value *floating() {
    if (!hasOnly({"rn", "ftz", "approx", "full"}))
      return nullptr;
    // In double, the product of two halves and its sum with a third are exact enough to round once.
    Type *wide = type->getScalarSizeInBits() == 16
                     ? type->getWithNewType(words[0] == "fma" && type->getScalarType()->isHalfTy()
                                                ? builder.getDoubleTy()
                                                : builder.getFloatTy())
                     : type;
    auto operand = [&](size_t index) { return builder.CreateFPExt(source(index), wide); };
    auto inverse = [&](Value *value) {
      return builder.CreateFDiv(ConstantFP::get(wide, 1), value);
    };
    Intrinsic::ID id = StringSwitch<Intrinsic::ID>(words[0])
                           .Case("abs", Intrinsic::fabs)
                           .Cases({"sqrt", "rsqrt"}, Intrinsic::sqrt)
                           .Case("ex2", Intrinsic::exp2)
                           .Case("lg2", Intrinsic::log2)
                           .Case("sin", Intrinsic::sin)
                           .Case("cos", Intrinsic::cos)
                           .Case("tanh", Intrinsic::tanh)
                           .Case("min", Intrinsic::minnum)
                           .Case("max", Intrinsic::maxnum)
                           .Case("fma", Intrinsic::fma)
                           .Default(Intrinsic::not_intrinsic);
    unsigned opcode = StringSwitch<unsigned>(words[0])
                          .Case("add", Instruction::FAdd)
                          .Case("sub", Instruction::FSub)
                          .Case("mul", Instruction::FMul)
                          .Case("div", Instruction::FDiv)
                          .Default(0);
    Value *result = nullptr;
    if (opcode) {
      result =
          builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), operand(1), operand(2));
    } else if (id != Intrinsic::not_intrinsic) {
      SmallVector<Value *> arguments;
      for (size_t i = 1; i <= Intrinsic::getType(builder.getContext(), id, {wide})->getNumParams();
           i++)
        arguments.push_back(operand(i));
      result = builder.CreateIntrinsic(wide, id, arguments);
    } else if (words[0] == "neg" || words[0] == "rcp") {
      result = words[0] == "neg" ? builder.CreateFNeg(operand(1)) : operand(1);
    }
    if (result && (words[0] == "rcp" || words[0] == "rsqrt"))
      result = inverse(result);
    return result ? builder.CreateFPTrunc(result, type) : nullptr;
  }

  /// add, sub, mul and mad, with their carries, in a type that is wide enough for all of it.
  Value *sum() {
    StringRef name = words[0];
    bool takesCarry = name.consume_back("c"), multiplies = name == "mul" || name == "mad";
    if (!hasOnly({"lo", "hi", "cc"}) || (takesCarry && !state.carry) || (guard && has("cc")))
      return nullptr;
    unsigned bits = type->getIntegerBitWidth();
    Type *wide = builder.getIntNTy(2 * bits);
    Value *left = source(1), *right = source(2);
    if (multiplies) {
      Value *product = builder.CreateMul(builder.CreateIntCast(left, wide, isSigned),
                                         builder.CreateIntCast(right, wide, isSigned));
      left = has("hi") ? builder.CreateTrunc(builder.CreateLShr(product, bits), type)
                       : builder.CreateMul(left, right);
      right = name == "mul" ? ConstantInt::get(type, 0) : source(3);
    }
    auto opcode = name == "sub" ? Instruction::Sub : Instruction::Add;
    if (!takesCarry && !has("cc"))
      return builder.CreateBinOp(opcode, left, right);
    Value *total = builder.CreateBinOp(opcode, builder.CreateZExt(left, wide),
                                       builder.CreateZExt(right, wide));
    if (takesCarry)
      total = builder.CreateBinOp(opcode, total, builder.CreateZExt(state.carry, wide));
    if (has("cc"))
      state.carry = builder.CreateIsNotNull(builder.CreateLShr(total, bits));
    return builder.CreateTrunc(total, type);
  }

  /// PTX clamps the distance, where IR gives poison.
  Value *shift(Value *value, Value *distance, bool left) {
    Type *wide = builder.getInt128Ty();
    distance = builder.CreateZExt(
        builder.CreateBinaryIntrinsic(Intrinsic::umin, distance, builder.getInt32(64)), wide);
    value = builder.CreateIntCast(value, wide, isSigned);
    return builder.CreateTrunc(
        left ? builder.CreateShl(value, distance) : builder.CreateAShr(value, distance), type);
  }

  Value *integer() {
    Type *word = builder.getInt32Ty();
    if (type->isVectorTy())
      return nullptr;
    if (is_contained({"add", "addc", "sub", "subc", "mul", "mad", "madc"}, words[0]))
      return sum();
    if (!hasOnly({}))
      return nullptr;
    if (words[0] == "shl" || words[0] == "shr")
      return shift(source(1), source(2, word), words[0] == "shl");
    if (words[0] == "bfe" && !isSigned)
      return builder.CreateAnd(
          shift(source(1), source(2, word), false),
          builder.CreateNot(shift(ConstantInt::getAllOnesValue(type), source(3, word), true)));
    if (words[0] == "prmt" && type == word)
      return builder.CreateIntrinsic(Intrinsic::nvvm_prmt, {source(1), source(2), source(3)});
    if (words[0] == "min" || words[0] == "max")
      return builder.CreateBinaryIntrinsic(words[0] == "min"
                                               ? (isSigned ? Intrinsic::smin : Intrinsic::umin)
                                               : (isSigned ? Intrinsic::smax : Intrinsic::umax),
                                           source(1), source(2));
    if (words[0] == "not")
      return builder.CreateNot(source(1));
    unsigned opcode = StringSwitch<unsigned>(words[0])
                          .Case("and", Instruction::And)
                          .Case("or", Instruction::Or)
                          .Case("xor", Instruction::Xor)
                          .Default(0);
    return opcode ? builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), source(1),
                                        source(2))
                  : nullptr;
  }

  PtxState &state;
  IRBuilder<> &builder;
  SmallVector<StringRef> words, operands;
  Type *firstType = nullptr, *type = nullptr; ///< Of the result, and of the sources.
  bool firstIsSigned = false, isSigned = false;
  Value *guard = nullptr;
  bool understood = true;
};
} // namespace

bool runPtxStatement(PtxState &state, StringRef statement) {
  return Statement(state, statement).run();
}

} // namespace gridsplit
