# Numbers and strings.
same((7 // -2, -7 % 3, 7 / 2, 2**10, 2**-1, 1 << 4 | 1, ~5, True + True), (-4, 2, 3.5, 1024, 0.5, 17, -6, 2))
same((1 < 2 <= 2, 1 == 1.0, "a" < "b", (1, 2) < (1, 3), None is None, 1 != "1"), (True,) * 6)
same((int(" 12 "), int("ff", 16), int(2.9), float("1e3"), bool([]), abs(-2)), (12, 255, 2, 1000.0, False, 2))
same(f"{'a':>3}|{3:03d}|{1.5:.2f}|{1234567:,}|{'é'!r}|{None}|{1e21}|{2.0}", "  a|003|1.50|1,234,567|'é'|None|1e+21|2.0")
same("{} {name} {0[1]} {{}}".replace("{} ", "").format("ab", name=1), "1 b {}")
same(("%s-%d %%" % ("a", 2), "%(k)r" % {"k": "v"}), ("a-2 %", "'v'"))
same(str([1, "a", (2,), {"k": None}]), "[1, 'a', (2,), {'k': None}]")
same((" a  b ".split(), "a,b,c".rsplit(",", 1), "a,b".split(",", maxsplit=0), "a\nb\n".splitlines()), (["a", "b"], ["a,b", "c"], ["a,b"], ["a", "b"]))
same(("get_x y".title(), "aB".capitalize(), "xax".strip("x"), "a_b".removeprefix("a_"), "7".rjust(3, "0")), ("Get_X Y", "Ab", "a", "b", "007"))
same(("héllo"[1], "héllo"[::-2], len("é"), "héllo".find("l"), "a.b".partition("."), "ab".endswith(("x", "b"))), ("é", "olh", 1, 2, ("a", ".", "b"), True))

# Containers.
items = [3, 1, 2]
alias = items
items += [0]
items.insert(1, 9)
items.remove(1)
del items[0]
items[-1] = 5
same((alias, items.pop(), items.index(2), items[::-1]), ([9, 2], 5, 1, [2, 9]))
items[:] = sorted("bca", key=ord, reverse=True)
first, *middle, last = items
same((first, middle, last), ("c", ["b"], "a"))
table = {"a": 1, (1, "x"): 2, **{"b": 3}} | dict(c=4)
table.setdefault("a", 0)
same((table[1, "x"], table.pop("b"), table.get("z", 0), list(table)), (2, 3, 0, ["a", (1, "x"), "c"]))
same(({1, 2} | {3}, {1, 2} & {2}, {1, 2} - {1}, {1} <= {1, 2}, table.keys() & {"a"}), ({1, 2, 3}, {2}, {2}, True, {"a"}))
same(list(zip("ab", range(5, 0, -2))), [("a", 5), ("b", 3)])
same((dict(enumerate("ab", 1)), sum(map(len, filter(None, ["", "xy"]))), max([], default=1), min("ab", "c", key=len)), ({1: "a", 2: "b"}, 2, 1, "c"))

# Comprehensions and generators.
same([(x, y) for x in (1, 2) if x > 1 for y in "ab"], [(2, "a"), (2, "b")])
same(({k: v for k, v in ["ab"]}, [seen := x for x in (1, 2)], seen), ({"a": "b"}, [1, 2], 2))


def count():
    yield 1
    yield from [2, 3]


numbers = iter([*count()])
same((next(numbers), list(numbers), next(numbers, "end")), (1, [2, 3], "end"))
names = ["a", "b"]
names = (name * 2 for name in names)
same(list(names), ["aa", "bb"])
