// The symbols that one kernel's polynomials are made of.
#pragma once

#include "passes/condition.h"
#include "passes/database.h"

#include <deque>
#include <limits>
#include <string>

namespace llvm {
class Loop;
}

namespace gridsplit {

/// Bounds that hold at every launch. A long double holds any 64-bit integer exactly.
struct Range {
  long double min = -std::numeric_limits<long double>::infinity();
  long double max = std::numeric_limits<long double>::infinity();

  static Range ofType(unsigned bits, bool isSigned);
  bool isInside(const Range &outer) const { return min >= outer.min && max <= outer.max; }
};

/// The variables that place a thread in the grid, three of each.
enum class GridVariable : uint8_t {
  Thread,
  Block,
  GlobalThread, ///< blockIdx * blockDim + threadIdx
};

struct AtomInfo {
  enum class Kind : uint8_t {
    Invariant,
    Grid,
    Counter, ///< Iterations of `loop` that have finished.
    Defined, ///< A function of other atoms, given by `definition`.
    Sweep,   ///< Every value that `definition` allows.
    Loose,   ///< Any value that `definition` allows, anew in each iteration of `loop`.
  };
  Kind kind = Kind::Invariant;
  std::string name;
  Range range;
  const llvm::Loop *loop = nullptr;
  Condition definition = Condition::always();
  bool hasSourceName = false;
  bool fromData = false;  ///< Depends on something that no launch-time check can bound.
  std::string expression; ///< Of an invariant that is derived from others.
};

class Atoms {
public:
  Atoms();

  /// Makes the name unique, and one that the database's expressions can hold.
  Atom add(AtomInfo info);
  /// The first name that the source has for an atom stays.
  void nameAfterSource(Atom atom, const std::string &name);
  /// The invariant that `expression` computes; the same one each time.
  Polynomial derive(const std::string &expression, const Range &range);

  AtomInfo &operator[](Atom atom) { return infos[atom]; }
  const AtomInfo &operator[](Atom atom) const { return infos[atom]; }
  const std::deque<AtomInfo> &all() const { return infos; }

  static Atom grid(GridVariable variable, int axis) {
    return GS_BUILTIN_COUNT + 3 * static_cast<int>(variable) + axis;
  }
  /// One of GS_MAX_SUBSCRIPTS variables that a projection may bring in.
  static Atom existential(int index) { return grid(GridVariable::GlobalThread, 2) + 1 + index; }
  static Polynomial globalThread(int axis);
  static Polynomial builtin(gs_builtin which, int axis) { return {{noAtom, {which + axis}}, 1}; }
  static Polynomial variable(Atom atom) { return {{atom, {}}, 1}; }
  Polynomial polynomial(Atom atom) const;

  Range range(const Polynomial &value) const;
  bool isFromData(const Polynomial &value) const;
  bool variesIn(Atom atom, const llvm::Loop &loop) const;

  std::string print(const Polynomial &value) const;
  std::string print(const Condition &condition) const;

private:
  std::string uniqueName(std::string name);

  std::deque<AtomInfo> infos;
  std::map<std::string, int> nameUses;
  std::map<std::string, Atom> derived;
};

} // namespace gridsplit
