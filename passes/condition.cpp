#include "passes/condition.h"

#include <algorithm>

namespace gridsplit {

namespace {
// isl's cost is exponential in the alternatives of a formula.
constexpr size_t largestDisjunction = 48;
constexpr size_t largestConjunction = 96;
constexpr size_t costOfCopying = 4;
} // namespace

Checks operator|(Checks left, const Checks &right) {
  left.insert(right.begin(), right.end());
  return left;
}

Condition Condition::notNegative(const Polynomial &value, const Checks &checks) {

  // `i + 1 > i` is a constant only while its checks pass, so it stays a leaf that carries them.
  if (auto constant = value.constant(); constant && checks.empty())
    return *constant >= 0 ? always() : never();
  Condition leaf(Kind::NotNegative);
  leaf.polynomial = value;
  leaf.leafChecks = checks;
  return leaf;
}

Condition Condition::between(const Polynomial &least, const Polynomial &value,
                             const Polynomial &most, const Checks &checks) {
  return notNegative(value - least, checks) & notNegative(most - value, checks);
}

size_t Condition::size() const {
  size_t leaves = 0;
  forEachLeaf([&](const Condition &) { leaves++; });
  return leaves;
}

Condition Condition::combine(Kind kind, const Condition &other) const {
  Condition result(kind);
  for (const Condition *side : {this, &other}) {
    if (kind == Kind::All ? side->isNever() : side->isAlways())
      return *side;
    for (const Condition &operand : side->nodeKind == kind ? side->children : std::vector{*side})
      if (std::none_of(result.children.begin(), result.children.end(),
                       [&](const Condition &known) { return known == operand; }))
        result.children.push_back(operand);
  }
  if (kind == Kind::All && result.size() > largestConjunction) {
    while (result.size() > largestConjunction - 1)
      result.children.pop_back();
    result.children.push_back(unknown());
  }
  if (result.children.size() == 1)
    return result.children.front();
  effort += costOfCopying * result.size();
  return kind == Kind::Any && result.size() > largestDisjunction ? unknown() : result;
}

Condition Condition::operator!() const {
  if (nodeKind == Kind::Unknown)
    return *this;
  if (nodeKind == Kind::NotNegative)
    return notNegative(-polynomial - 1, leafChecks);
  Condition result(nodeKind == Kind::All ? Kind::Any : Kind::All);
  Kind dual = result.nodeKind;
  for (const Condition &child : children)
    result = result.combine(dual, !child);
  return result;
}

std::vector<Condition> Condition::conjuncts() const {
  return nodeKind == Kind::All ? children : std::vector{*this};
}

void Condition::forEachLeaf(const std::function<void(const Condition &)> &visit) const {
  effort++;
  if (nodeKind == Kind::NotNegative || nodeKind == Kind::Unknown)
    visit(*this);
  for (const Condition &child : children)
    child.forEachLeaf(visit);
}

Condition Condition::mapLeaves(const std::function<Condition(const Condition &)> &replace) const {
  if (nodeKind == Kind::NotNegative || nodeKind == Kind::Unknown)
    return replace(*this);
  Condition result(nodeKind);
  for (const Condition &child : children)
    result = result.combine(nodeKind, child.mapLeaves(replace));
  return result;
}

std::set<Atom> Condition::variables() const {
  std::set<Atom> found;
  forEachLeaf([&](const Condition &leaf) { found.merge(leaf.polynomial.variables()); });
  return found;
}

bool Condition::hasUnknown() const {
  bool found = false;
  forEachLeaf([&](const Condition &leaf) { found |= leaf.nodeKind == Kind::Unknown; });
  return found;
}

} // namespace gridsplit
