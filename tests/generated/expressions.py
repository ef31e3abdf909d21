"""Random indices, conditions and reading statements. None goes further than FARTHEST."""

FARTHEST = 16000
INVARIANTS = {"n": 120, "m": 11, "p": 4, "(int)blockDim.x": 7, "(int)gridDim.x": 9}


class Expressions:
    def __init__(self, rng):
        self.rng = rng
        self.variables = [("(int)threadIdx.x", 7), ("(int)blockIdx.x", 9)]
        self.names = 0

    def pick(self, *choices):
        return self.rng.choice(choices)

    def chance(self, share):
        return self.rng.random() < share

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def invariant(self):
        return self.pick(self.pick(*INVARIANTS.items()), (f"({self.rng.randint(-3, 9)})", 9))

    def bounded(self, depth):
        """An expression, and a bound on its magnitude."""
        if depth == 0 or self.chance(0.25):
            return self.pick(*self.variables) if self.chance(0.75) else self.invariant()
        (a, most_a), (b, most_b) = self.bounded(depth - 1), self.bounded(depth - 1)
        (fixed, most_fixed), (v, most_v) = self.invariant(), self.pick(*self.variables)
        small, either = self.rng.randint(2, 5), max(most_a, most_b)
        text, most = self.pick(
            (f"({a} + {b})", most_a + most_b),
            (f"({a} + {fixed})", most_a + most_fixed),
            (f"({a} - {b})", most_a + most_b),
            (f"({a} * {self.pick(small, -small)})", most_a * small),
            (f"({v} * {self.pick('m', 'p')} + {b})", most_v * 11 + most_b),
            (f"({a} {self.pick('/', '%')} {self.pick(small, 'm')})", most_a),
            (f"(({a} + n - 1) % n)", 120),
            (f"({a} {self.pick('>>', '<<')} {self.pick(1, 2)})", most_a * 4),
            (f"({a} {self.pick('&', '|', '^')} {self.pick(1, 3, 6, -4, '(m - 1)')})", most_a + 16),
            (f"{self.pick('min', 'max')}({a}, {b})", either),
            (f"min(max({a}, 0), n - 1)", 120),
            (f"abs({a})", most_a),
            (f"({self.condition(depth - 1)} ? {a} : {b})", either),
            (
                f"(int)({self.pick('signed char', 'unsigned char', 'short', 'long')}){a}",
                most_a + 255,
            ),
            (f"(int)(({a} + big) - (big & ~0U >> (m & 0)))", most_a),
            (f"(int)(({a} + big) % 97)", 97),
            (f"((int)({a} + big) {self.pick('% 97', '>> 25')})", 97),
            (f"(int)(in[{a}] {self.pick('& 7', '% 23', '>> 28')})", 23),
            (f"table[{a} & 1023]", 1023),
            (f"({a} + shift)", most_a + 5),
        )
        return (text, most) if most <= FARTHEST else (a, most_a)

    def value(self, depth=2):
        return self.bounded(depth)[0]

    def condition(self, depth=1):
        a, b = self.value(depth), self.value(depth)
        test = f"{a} {self.pick('<', '<', '<=', '>', '>=', '==', '!=')} {b}"
        if self.chance(0.15):
            test = f"(unsigned){a} {self.pick('<', '>=')} (unsigned){b}"
        if depth > 0 and self.chance(0.25):
            test = f"{test} {self.pick('&&', '||')} {self.condition(0)}"
        return f"({test})"

    def read(self):
        at = self.value()
        return self.pick(
            *[f"in[{at}]"] * 6,
            f"in[(long){at}]",
            f"(in - 16100)[(unsigned)({at} + 16100)]",
            f"__ldg(in + {at})",
            f"__ldcs(&in[{at}])",
            f"load_by_ptx(in + {at})",
            f"fetch(in, {at})",
            f"((const unsigned char *)in)[{at}]",
            f"((const uint4 *)in)[{at} >> 2].y",
            f"((const Record *)in)[{at} / 3].high",
            f"({self.condition(0)} ? in : (const unsigned *)table + 1024)[{at} % 1000]",
        )

    def within(self, name, most, make_body):
        self.variables += [(name, most)] * 2
        body = make_body()
        del self.variables[-2:]
        return body

    def loop(self, depth, effect):
        k = self.fresh("k")
        (start, most), limit = self.bounded(0), self.value(1)
        if self.chance(0.1):
            last = f"{k} + m"
            return (
                f"for (auto {k} = in + {start} % 99, end = {last}; {k} < end; {k}++) sum += *{k};"
            )
        is_do = self.chance(0.2)
        body = self.within(k, most + 120, lambda: self.block(depth - 1, not is_do, effect))
        if is_do:
            test = self.pick(f"++{k} < min({limit}, 9)", f"({k} += m) < n")
            return f"{{ int {k} = 0; do {{ sum += in[9000 + {k}]; {body} }} while ({test}); }}"
        head = self.pick(
            f"int {k} = 0; {k} < m; {k}++",
            f"int {k} = {start} % 50; {k} < min({limit}, 40); {k} += {self.pick(1, 3, 'm')}",
            f"int {k} = {start} % 50; {k} >= p; {k} -= {self.pick(1, 2, 'm')}",
            f"int {k} = 0; {k} != m; {k}++",
            f"int {k} = threadIdx.x; {k} < n; {k} += blockDim.x",
            f"int {k} = 1; {k} < n; {k} *= 2",
        )
        return f"for ({head}) {{ {body} }}"

    def statement(self, depth, in_loop, effect):
        roll = self.rng.random()
        if depth == 0 or roll < 0.3:
            return f"sum = sum * 3 + {self.read()};"
        if roll < 0.4:
            return effect()
        if roll < 0.48:
            leave = self.pick("break", "continue", "return") if in_loop else "return"
            return f"if {self.condition()} {leave};"
        first, second = (self.block(depth - 1, in_loop, effect) for _ in range(2))
        if roll < 0.6:
            return f"if {self.condition()} {{ {first} }} else {{ {second} }}"
        if roll < 0.66:
            cases = f"case 0: {{ {first} }} break; case 2: {{ {second} }} default: sum++;"
            return f"switch ({self.value(1)} % 4) {{ {cases} }}"
        if roll < 0.78:
            name = self.fresh("v")
            (start, most_start), (other, most_other) = self.bounded(1), self.bounded(1)
            change = f"if {self.condition()} {{ {name} = {other}; sum += {self.read()}; }}"
            most = max(most_start, most_other)
            body = self.within(name, most, lambda: self.block(depth - 1, in_loop, effect))
            return f"{{ int {name} = {start}; {change} {body} }}"
        return self.loop(depth, effect)

    def block(self, depth, in_loop, effect):
        count = self.rng.randint(1, 2)
        return " ".join(self.statement(depth, in_loop, effect) for _ in range(count))
