"""Prints random CUDA kernels whose indices and guards mix the idioms that the analysis models.

usage: generate.py SEED COUNT
"""

import random
import sys

PARAMETERS = "const unsigned *in, unsigned *out, int n, int m, int p"
INVARIANTS = ["n", "m", "p", "(int)blockDim.x", "(int)gridDim.x"]
VARIABLES = ["x", "x", "x", "y", "y", "(int)threadIdx.x", "(int)blockIdx.x"]


class Kernel:
    def __init__(self, rng):
        self.rng = rng
        self.variables = list(VARIABLES)
        self.names = 0

    def pick(self, *choices):
        return self.rng.choice(choices)

    def invariant(self):
        return self.pick(self.rng.choice(INVARIANTS), str(self.rng.randint(-3, 9)))

    def value(self, depth=2):
        if depth == 0 or self.rng.random() < 0.25:
            return self.pick(*[self.rng.choice(self.variables)] * 3, self.invariant())
        a, b = self.value(depth - 1), self.value(depth - 1)
        small = self.rng.randint(2, 5)
        return self.pick(
            f"({a} + {b})",
            f"({a} + {self.invariant()})",
            f"({a} - {b})",
            f"({a} * {self.pick(small, -small)})",
            f"({self.rng.choice(self.variables)} * {self.pick('m', 'p')} + {b})",
            f"({a} {self.pick('/', '%')} {self.pick(small, 'm')})",
            f"({a} {self.pick('>>', '<<')} {self.pick(1, 2)})",
            f"({a} {self.pick('&', '|', '^')} {self.pick(1, 3, 6, -4)})",
            f"{self.pick('min', 'max')}({a}, {b})",
            f"abs({a})",
            f"({self.condition(depth - 1)} ? {a} : {b})",
            f"(int)({self.pick('signed char', 'unsigned char', 'short', 'long')}){a}",
            f"(int)(in[{a}] & 7)",
        )

    def condition(self, depth=1):
        a, b = self.value(depth), self.value(depth)
        test = f"{a} {self.pick('<', '<', '<=', '>', '>=', '==', '!=')} {b}"
        if self.rng.random() < 0.15:
            test = f"(unsigned){a} {self.pick('<', '>=')} (unsigned){b}"
        if depth > 0 and self.rng.random() < 0.25:
            test = f"{test} {self.pick('&&', '||')} {self.condition(0)}"
        return f"({test})"

    def store(self):
        own = self.pick("x", "x", "x", "(40 - x)", "(2 * x)", "(x * m + y)", "(y * n + x)")
        own = self.pick(own, own, "(y * 64 + x)", "(int)blockIdx.x")
        offset = self.value(1) if self.rng.random() < 0.08 else self.invariant()
        return f"out[{own} + {offset}] {self.pick('=', '=', '+=')} sum;"

    def scope(self, name, depth, in_loop):
        self.variables += [name, name]
        body = self.block(depth - 1, in_loop)
        del self.variables[-2:]
        return body

    def loop(self, depth):
        self.names += 1
        k = f"k{self.names}"
        start, limit = self.value(0), self.value(1)
        head = self.pick(
            f"int {k} = 0; {k} < m; {k}++",
            f"int {k} = {start}; {k} < min({limit}, 40); {k} += {self.pick(1, 3, 'm')}",
            f"int {k} = {start}; {k} >= p; {k} -= {self.pick(1, 2, 'm')}",
            f"int {k} = 0; {k} != m; {k}++",
            f"int {k} = threadIdx.x; {k} < n; {k} += blockDim.x",
            f"int {k} = 1; {k} < n; {k} *= 2",
        )
        if self.rng.random() < 0.2:
            body = self.scope(k, depth, False)
            return f"{{ int {k} = 0; do {{ {body} }} while (++{k} < min({limit}, 9)); }}"
        if self.rng.random() < 0.15:
            return (
                f"for (const unsigned *{k} = in + {start}, *end = {k} + m; {k} < end; {k}++) "
                f"sum += *{k};"
            )
        return f"for ({head}) {{ {self.scope(k, depth, True)} }}"

    def statement(self, depth, in_loop):
        roll = self.rng.random()
        if depth == 0 or roll < 0.3:
            return f"sum = sum * 3 + in[{self.value()}];"
        if roll < 0.4:
            return self.store()
        if roll < 0.5:
            leave = self.pick("break", "continue", "return") if in_loop else "return"
            return f"if {self.condition()} {leave};"
        if roll < 0.65:
            taken, other = self.block(depth - 1, in_loop), self.block(depth - 1, in_loop)
            return f"if {self.condition()} {{ {taken} }} else {{ {other} }}"
        if roll < 0.78:
            self.names += 1
            name = f"v{self.names}"
            change = f"if {self.condition()} {{ {name} = {self.value(1)}; sum += in[x]; }}"
            start = self.value(1)
            return f"{{ int {name} = {start}; {change} {self.scope(name, depth, in_loop)} }}"
        return self.loop(depth)

    def block(self, depth, in_loop):
        return " ".join(self.statement(depth, in_loop) for _ in range(self.rng.randint(1, 2)))

    def text(self, name):
        return f"""extern "C" __global__ void {name}({PARAMETERS}) {{
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  unsigned sum = 1;
  {self.block(2, False)}
  if {self.pick(self.condition(), "(x < n)", "(true)")} {self.store()}
}}"""


if __name__ == "__main__":
    for index in range(int(sys.argv[2])):
        print(Kernel(random.Random(f"{sys.argv[1]}/{index}")).text(f"k{index}"))
