// Polynomials over launch invariants, of degree at most one in what varies within a launch.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

namespace gridsplit {

/// An index into Atoms.
using Atom = int;
constexpr Atom noAtom = -1;

/// A product of invariants, sorted.
using Monomial = std::vector<Atom>;

struct Term {
  Atom variable = noAtom;
  Monomial invariants;

  bool operator<(const Term &other) const {
    return std::tie(variable, invariants) < std::tie(other.variable, other.invariants);
  }
  bool operator==(const Term &other) const {
    return variable == other.variable && invariants == other.invariants;
  }
};

class Polynomial {
public:
  Polynomial(int64_t constant = 0) { add({}, constant); }
  Polynomial(const Term &term, int64_t coefficient) { add(term, coefficient); }

  const std::map<Term, int64_t> &terms() const { return coefficients; }
  int64_t coefficient(const Term &term) const;
  void add(const Term &term, int64_t coefficient);

  std::optional<int64_t> constant() const;
  std::set<Atom> variables() const;
  bool isInvariant() const { return variables().empty(); }
  /// What `variable` is multiplied by.
  Polynomial factorOf(Atom variable) const;
  /// Small enough that sums of a few such polynomials cannot overflow a coefficient.
  bool isModest() const;

  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator-(const Polynomial &other) const { return *this + -other; }
  Polynomial operator-() const;
  /// Nothing if both factors vary, or if the product is not modest.
  std::optional<Polynomial> times(const Polynomial &other) const;

  bool operator<(const Polynomial &other) const { return coefficients < other.coefficients; }
  bool operator==(const Polynomial &other) const { return coefficients == other.coefficients; }

private:
  std::map<Term, int64_t> coefficients;
};

} // namespace gridsplit
