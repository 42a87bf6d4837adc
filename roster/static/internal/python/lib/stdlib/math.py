inf, nan, pi, e = float("inf"), float("nan"), 3.141592653589793, 2.718281828459045


def floor(x):
    return int(x // 1)


def ceil(x):
    return -floor(-x)


def sqrt(x):
    return x**0.5


def isnan(x):
    return x != x


def isfinite(x):
    return -inf < x < inf
