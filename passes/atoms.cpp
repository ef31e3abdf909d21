#include "passes/atoms.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/LoopInfo.h>

#include <cmath>

using namespace llvm;

namespace gridsplit {

namespace {
constexpr long double mostThreads = 1024;
constexpr long double mostBlocks = 2147483647;

Range operator*(const Range &a, const Range &b) {
  auto product = [](long double x, long double y) { return x == 0 || y == 0 ? 0 : x * y; };
  auto [least, most] = std::minmax(
      {product(a.min, b.min), product(a.min, b.max), product(a.max, b.min), product(a.max, b.max)});
  return {least, most};
}
} // namespace

Range Range::ofType(unsigned bits, bool isSigned) {
  long double values = std::ldexp(1.0L, static_cast<int>(bits));
  return isSigned ? Range{-values / 2, values / 2 - 1} : Range{0, values - 1};
}

Atoms::Atoms() {
  auto declare = [&](AtomInfo::Kind kind, const std::string &name, const Range &range) {
    AtomInfo info;
    info.kind = kind;
    info.name = name;
    info.range = range;
    add(info);
  };
  for (int i = 0; i < GS_BUILTIN_COUNT; i++)
    declare(AtomInfo::Kind::Invariant, gs_builtin_names[i],
            i < GS_FIRST_BLOCK ? Range{1, i < GS_BLOCK_DIM ? mostBlocks : mostThreads} : Range{});
  const std::pair<std::string, long double> gridVariables[] = {
      {"threadIdx", mostThreads},
      {"blockIdx", mostBlocks},

      {"thread", mostBlocks * mostThreads}};
  for (const auto &[name, count] : gridVariables)
    for (const char *axis : {".x", ".y", ".z"})
      declare(AtomInfo::Kind::Grid, name + axis, {0, count - 1});
  for (int i = 0; i < GS_MAX_SUBSCRIPTS; i++)
    declare(AtomInfo::Kind::Sweep, "some", {});
}

std::string Atoms::uniqueName(std::string name) {
  std::replace_if(name.begin(), name.end(), [](char c) { return !isAlnum(c) && c != '.'; }, '_');
  if (name.empty() || isDigit(name[0]))
    name.insert(0, "_");
  for (std::string stem = name; nameUses.count(name);)
    name = stem + "_" + std::to_string(++nameUses[stem]);
  nameUses[name] = 0;
  return name;
}

Atom Atoms::add(AtomInfo info) {
  info.name = uniqueName(info.name);
  infos.push_back(std::move(info));
  return static_cast<Atom>(infos.size() - 1);
}

void Atoms::nameAfterSource(Atom atom, const std::string &name) {
  if (!std::exchange(infos[atom].hasSourceName, true))
    infos[atom].name = uniqueName(name);
}

Polynomial Atoms::derive(const std::string &expression, const Range &range) {
  auto [entry, isNew] = derived.emplace(expression, noAtom);
  if (isNew) {
    AtomInfo info;
    info.name = "value";
    info.range = range;
    info.expression = expression;
    entry->second = add(info);
  }
  return polynomial(entry->second);
}

Polynomial Atoms::polynomial(Atom atom) const {
  return infos[atom].kind == AtomInfo::Kind::Invariant ? Polynomial({noAtom, {atom}}, 1)
                                                       : variable(atom);
}

Polynomial Atoms::globalThread(int axis) {
  return Polynomial({grid(GridVariable::Block, axis), {GS_BLOCK_DIM + axis}}, 1) +
         variable(grid(GridVariable::Thread, axis));
}

Range Atoms::range(const Polynomial &value) const {
  Range sum{0, 0};
  for (const auto &[term, factor] : value.terms()) {
    Range product{static_cast<long double>(factor), static_cast<long double>(factor)};
    if (term.variable != noAtom)
      product = product * infos[term.variable].range;
    for (Atom invariant : term.invariants)
      product = product * infos[invariant].range;
    sum = {sum.min + product.min, sum.max + product.max};
  }
  return sum;
}

bool Atoms::isFromData(const Polynomial &value) const {
  return any_of(value.variables(), [&](Atom atom) { return infos[atom].fromData; });
}

bool Atoms::variesIn(Atom atom, const Loop &loop) const {
  std::set<Atom> seen{atom};
  for (std::vector<Atom> pending{atom}; !pending.empty();) {
    const AtomInfo &info = infos[pending.back()];
    pending.pop_back();
    if (loop.contains(info.loop))
      return true;
    for (Atom operand : info.definition.variables())
      if (seen.insert(operand).second)
        pending.push_back(operand);
  }
  return false;
}

std::string Atoms::print(const Polynomial &value) const {
  std::string text;
  for (const auto &[term, factor] : reverse(value.terms())) {
    std::vector<std::string> factors;
    if (std::abs(factor) != 1 || term == Term{})
      factors.push_back(std::to_string(std::abs(factor)));
    for (Atom invariant : term.invariants)
      factors.push_back(infos[invariant].name);
    if (term.variable != noAtom)
      factors.push_back(infos[term.variable].name);
    if (!text.empty())
      text += factor < 0 ? " - " : " + ";
    else if (factor < 0)
      text += "-";
    text += join(factors, "*");
  }
  return text.empty() ? "0" : text;
}

std::string Atoms::print(const Condition &condition) const {
  if (condition.kind() == Condition::Kind::NotNegative)
    return print(condition.value()) + " >= 0";
  if (condition.operands().empty())
    return condition.isNever() ? "0" : "1";
  std::vector<std::string> operands;
  for (const Condition &operand : condition.operands())
    operands.push_back("(" + print(operand) + ")");
  return join(operands, condition.kind() == Condition::Kind::All ? " && " : " || ");
}

} // namespace gridsplit
