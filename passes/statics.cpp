// gridsplit-statics: repairs the static device variables of separately compiled code.
//
// clang gives one a unique public name when it sees the host use it. Device code that came earlier
// in the file keeps the old name, which nothing defines.
#include "passes/passes.h"

using namespace llvm;

namespace gridsplit {

void joinStatics(Module &module) {
  for (GlobalValue &definition : module.global_values())
    for (StringRef marker : {"__static__", "__intern__"}) {
      StringRef name = definition.getName().rsplit(marker).first;
      GlobalValue *old = module.getNamedValue(name);
      if (old && old->isDeclaration() && !definition.isDeclaration())
        old->replaceAllUsesWith(&definition);
    }
}

} // namespace gridsplit
