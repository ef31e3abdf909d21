"""Prints a CUDA program of random loops that accumulate in memory. sums.h runs and checks them.

usage: sums.py SEED COUNT
"""

import random
import sys

# Each makes at most nine trips, and keeps `k` between -18 and 18.
LOOPS = [
    *["for (int k = 0; k < n; k++) { BODY }"] * 4,
    "for (int k = n - 1; k >= 0; k--) { BODY }",
    "for (int k = s; k < n + s; k += 2) { BODY }",
    "for (long k = 0; k > -n; k--) { BODY }",
    "for (int k = 0; k < 3; k++) { BODY }",
    "for (unsigned u = big; u != big + n; u++) { int k = u - big; BODY }",
    "for (unsigned char u = big; u != (unsigned char)(big + n); u++) { int k = u & 15; BODY }",
    "{ int k = 0; do { BODY } while (++k < n); }",
    '_Pragma("unroll") for (int k = 0; k < 5; k++) { BODY }',
    '_Pragma("unroll 3") for (int k = 0; k < n; k++) { BODY }',
]
NESTS = [
    *["{ int i = t; LOOP }"] * 2,
    "for (int i = 0; i < 3; i++) { LOOP }",
    "for (int i = 0; i < t + 3; i++) { LOOP }",
    '_Pragma("unroll") for (int i = 0; i < 4; i++) { LOOP }',
]
FIXED = ["0", "0", "1", "i", "i", "i & 1", "i + 1", "-i", "s", "t - i"]
MOVING = [
    *["k"] * 4,
    *["k * s"] * 2,
    "k + 1",
    "k - 1",
    "-k",
    "2 * k + i",
    "(k + 1) * s - 1",
    "i * 3 + k",
    "k / 2",
    "k & 3",
    "(int)(big + k) % 8",
    "(signed char)(big + k)",
    "(unsigned char)(big + k)",
    "(unsigned)(k + 18) + 1",
    "b[k] & 7",
]


class Kernel:
    def __init__(self, rng):
        self.rng = rng

    def pick(self, *choices):
        return self.rng.choice(choices)

    def place(self, arrays, indices):
        array = self.rng.choice(arrays)
        if self.rng.random() < 0.15:
            array = self.pick(
                f"((unsigned char *){array})",
                f"((unsigned short *){array})",
                f"(k & 1 ? {array} : b)",
                f"(t & 1 ? {array} : a)",
            )
        return f"{array}[{self.rng.choice(indices)}]"

    def value(self):
        first, second = (self.place("aaabbbc", self.pick(FIXED, MOVING, MOVING)) for _ in range(2))
        return self.pick(first, f"1U * {first} * {second}", f"{first} + {second} + k")

    def accumulation(self):
        place = self.place("c", FIXED)
        return f"{place} {self.pick('+=', '+=', '^=', '=', f'= 3 * {place} +')} {self.value()};"

    def statement(self):
        return self.pick(
            self.accumulation(),
            f"{self.place('abc', MOVING)} {self.pick('=', '+=')} {self.value()};",
            f"{self.place('ab', FIXED)} += {self.value()};",
            f"seen = seen * 5 + {self.value()};",
            f"if (({self.value()}) % 4 == 0) {self.pick(self.accumulation(), 'break;')}",
        )

    def loop(self):
        body = [self.accumulation()] + [self.statement() for _ in range(self.pick(0, 0, 1, 1, 2))]
        self.rng.shuffle(body)
        return self.rng.choice(LOOPS).replace("BODY", " ".join(body))

    def text(self, index):
        loops = " ".join(self.loop() for _ in range(self.pick(1, 1, 2)))
        nest = self.rng.choice(NESTS).replace("LOOP", loops)
        return f"BODY({index}) {{\n  unsigned seen = 0;\n  {nest}\n  c[9] += seen;\n}}"


if __name__ == "__main__":
    count = int(sys.argv[2])
    print('#include "sums.h"')
    for index in range(count):
        print(Kernel(random.Random(f"{sys.argv[1]}/{index}")).text(index))
    print(f"int main() {{ return check_all(std::make_integer_sequence<int, {count}>()); }}")
