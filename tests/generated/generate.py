"""Prints random race-free CUDA kernels that mix the idioms which the analysis models.

A frame gives each piece of work an index `own` that no other has. All of a kernel's stores go where
one layout puts that index, and its atomics use one operator on each range of the totals.

usage: generate.py SEED COUNT
"""

import random
import sys

from expressions import Expressions

X = "int x = blockIdx.x * blockDim.x + threadIdx.x;"
Y = "int y = blockIdx.y * blockDim.y + threadIdx.y;"
Z = "int z = blockIdx.z * blockDim.z + threadIdx.z;"
STRIDE = "gridDim.x * blockDim.x"

# Each gives an `i` from 0 to below 700 to BODY.
LINES = [
    "int i = x; { BODY }",
    "int i = x; if (i >= n) return; BODY",
    "int i = x; if ((unsigned)(i - 1) < (unsigned)(n - 2)) { BODY }",
    "int i = n - 1 - x; if (i >= 0) { BODY }",
    "if (x < n) { int i = (x + m) % n; BODY }",
    "int i = x ^ 5; { BODY }",
    "if (threadIdx.x == 0) { int i = blockIdx.x; BODY }",
    "int i = threadIdx.x * gridDim.x + blockIdx.x; { BODY }",
    f"for (int i = x; i < n; i += {STRIDE}) {{ BODY }}",
    f"for (unsigned u = x; u < (unsigned)n; u += {STRIDE}) {{ int i = u; BODY }}",
    f"for (size_t u = x; u < (size_t)n; u += (size_t){STRIDE}) {{ int i = u; BODY }}",
    f"for (int i = n - 1 - x; i >= 0; i -= {STRIDE}) {{ BODY }}",
    f"for (int c = x * 2; c < n; c += 2 * {STRIDE}) for (int i = c; i < c + 2; i++) {{ BODY }}",
    "each_of(n, [&](int i) { BODY });",
    "for (int j = threadIdx.x; j < m; j += blockDim.x) { int i = blockIdx.x * m + j; BODY }",
    "for (int i = x * m; i < min(x * m + m, n); i++) { BODY }",
    "for (int j = 0; j < 3; j++) { int i = (blockIdx.x * 3 + j) * blockDim.x + threadIdx.x; BODY }",
    "int i = (int)(x + big) - (int)big; { BODY }",
    "if (x < 26) for (int j = 0; j <= x; j++) { int i = x * 26 + j; BODY }",
    "if (x < 26) for (int j = x; j < 26; j++) { int i = j * 26 + x; BODY }",
]
# Each is different for every i.
OWN_OF_LINE = ["i", "i", "i", "(700 - i)", "(i % m * (700 / m + 1) + i / m)", "table[i]"]
PLANES = [
    "if (x < 27 && y < n) { BODY }",
    "if (x < 1 || y < 1 || x > m + 9 || y > n - 2) return; BODY",
    "if (x <= y) { BODY }",
    "if (x == y || x == y + m) { BODY }",
    "if ((x + y) % 2 == (p & 1)) { BODY }",
    f"for (; x < 30; x += {STRIDE}) {{ BODY }}",
]
OWN_OF_PLANE = ["(y * 31 + x)", "(y * (m + 30) + x)", "(x * 17 + y)", "((20 - y) * 32 - x)"]
OWN_OF_SOLID = ["((z * 15 + y) * 31 + x)", "((x * 15 + y) * 7 + z)", "(z * 500 - y * 31 + x)"]


class Kernel(Expressions):
    def __init__(self, rng):
        super().__init__(rng)
        self.dimensions = self.pick(1, 1, 1, 2, 2, 3)
        self.store = self.choose_layout()
        self.operator = self.pick("Add", "Sub", "Min", "Max", "And", "Or", "Xor")
        self.is_irregular = self.chance(0.35)

    def choose_layout(self):
        at = self.pick("own", "own", "2 * own + 1", "own * (p | 1)", "-own", "(size_t)(own + 999)")
        layouts = [
            *[lambda: f"out[{at} + m] {self.pick('=', '=', '+=')} sum;"] * 6,
            lambda: f"out[3 * own + {self.rng.randrange(3)}] = sum;",
            lambda: f"((Record *)out)[own].{self.pick('first', 'low', 'high', 'last')} ^= sum;",
            lambda: f"((unsigned char *)out)[{at}] = sum;",
            lambda: "((uint4 *)out)[own] = make_uint4(sum, 1, own, m);",
            lambda: "((size_t *)out)[own] = sum * 77777L + ((size_t)in == address_of_in);",
            lambda: f"memset(out + 3 * own, sum, {self.pick(12, 'm')});",
            lambda: f"memcpy(out + 3 * own, in + {self.value(1)}, {self.pick(8, 'm')});",
            lambda: f"({self.condition(0)} ? out : out - 8000)[own] = sum;",
            lambda: "for (int j = 0; j < m % 3 + 1; j++) out[j * 4000 + own] = sum + j;",
            lambda: "for (unsigned *to = out + 3 * own; to != out + 3 * own + 3; to++) *to = sum;",
            lambda: f"__stcs(out + {at}, sum);",
            lambda: "rows[own & 3][(own >> 2) + 1024] += sum;",
            lambda: "atomicAdd(out + own / 4, sum);",
        ]
        return self.rng.choice(layouts)

    def irregular(self):
        signed = "(int *)" if self.operator in ("Min", "Max") else ""
        value = "(int)sum" if signed else "sum"
        return self.pick(
            f"atomic{self.operator}({signed}totals + (sum % {self.pick(1, 7, 'm')}), {value});",
            f"atomic{self.operator}({signed}totals + 100 + 2 * (table[own & 1023] & 63), {value});",
            "atomicMax(totals + 300 + (own & 15), sum);",
            "atomicAdd((unsigned long long *)(totals + 400) + sum % 5, sum * 999983ULL);",
            f"atomicAdd(reals + {self.pick(0, 'sum % 9')}, (float)(sum % 4));",
            "if (sum % 11 == 0) totals[500 + sum % 3] = m;",
            "if (sum % 13 == 0) ((char *)(totals + 600))[sum % 7] = m;",
            "if (sum % 7 == 0) flag = m;",
            "atomicAdd(&total, sum);",
            "for (int j = table[1024 + (own & 511)]; j < table[1025 + (own & 511)]; j++) "
            "sum += in[table[j & 1023]] * in[-j];",
            "sum += (size_t)rows[own & 3] % 64;",
        )

    def effect(self):
        return self.irregular() if self.is_irregular and self.chance(0.6) else self.store()

    def text(self, index):
        if self.dimensions == 1:
            start, frame, own = X, self.rng.choice(LINES), self.rng.choice(OWN_OF_LINE)
            self.variables += [("i", 700)] * 4
        else:
            start, frame = X + Y + Z, self.rng.choice(PLANES)
            own = self.rng.choice(OWN_OF_PLANE if self.dimensions == 2 else OWN_OF_SOLID)
            self.variables += [("x", 30), ("x", 30), ("y", 15), ("y", 15), ("z", 6)]
        guard = f"if {self.condition()} " if self.chance(0.25) else ""
        body = f"""
    int own = {own};
    unsigned sum = own;
    {self.block(2, False, self.effect)}
    {self.irregular() if self.is_irregular else ""}
    {guard}{self.store()}
  """
        name = f"k{index}_{self.dimensions}d"
        return f"KERNEL({name}) {{\n  {start}\n  {frame.replace('BODY', body)}\n}}"


if __name__ == "__main__":
    print('#include "kernels.h"')
    for index in range(int(sys.argv[2])):
        print(Kernel(random.Random(f"{sys.argv[1]}/{index}")).text(index))
