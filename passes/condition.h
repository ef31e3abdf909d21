// Formulas over inequalities, with negation pushed into the leaves. So replacing any leaf
// by `unknown`, and `unknown` by true, can only let more executions through.
#pragma once

#include "passes/polynomial.h"

#include <functional>

namespace gridsplit {

/// Indices of the wrap-around checks that must pass for something to be true.
using Checks = std::set<int>;

Checks operator|(Checks left, const Checks &right);

class Condition {
public:
  enum class Kind : uint8_t { All, Any, NotNegative, Unknown };

  /// Counts the leaves that have been worked on: a clock that reads the same in every build.
  static inline thread_local uint64_t effort = 0;

  static Condition always() { return Condition(Kind::All); }
  static Condition never() { return Condition(Kind::Any); }
  static Condition unknown() { return Condition(Kind::Unknown); }

  static Condition notNegative(const Polynomial &value, const Checks &checks = {});
  static Condition between(const Polynomial &least, const Polynomial &value, const Polynomial &most,
                           const Checks &checks = {});
  static Condition equal(const Polynomial &left, const Polynomial &right,
                         const Checks &checks = {}) {
    return between(right, left, right, checks);
  }

  Condition operator&(const Condition &other) const { return combine(Kind::All, other); }
  Condition operator|(const Condition &other) const { return combine(Kind::Any, other); }
  Condition operator!() const;

  Kind kind() const { return nodeKind; }
  bool isAlways() const { return nodeKind == Kind::All && children.empty(); }
  bool isNever() const { return nodeKind == Kind::Any && children.empty(); }
  const std::vector<Condition> &operands() const { return children; }
  const Polynomial &value() const { return polynomial; }
  const Checks &checks() const { return leafChecks; }

  std::vector<Condition> conjuncts() const;
  void forEachLeaf(const std::function<void(const Condition &)> &visit) const;
  Condition mapLeaves(const std::function<Condition(const Condition &)> &replace) const;
  std::set<Atom> variables() const;
  bool hasUnknown() const;

  bool operator==(const Condition &other) const {
    return std::tie(nodeKind, polynomial, children, leafChecks) ==
           std::tie(other.nodeKind, other.polynomial, other.children, other.leafChecks);
  }
  bool operator<(const Condition &other) const {
    return std::tie(nodeKind, polynomial, children) <
           std::tie(other.nodeKind, other.polynomial, other.children);
  }

private:
  explicit Condition(Kind kind) : nodeKind(kind) {}
  Condition combine(Kind kind, const Condition &other) const;
  size_t size() const;

  Kind nodeKind;
  std::vector<Condition> children;
  Polynomial polynomial;
  Checks leafChecks;
};

} // namespace gridsplit
