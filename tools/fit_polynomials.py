#!/usr/bin/env python3
"""Prints src/compiler/builtins/math/polynomials.h. Needs mpmath.

Each approximation is a minimax polynomial or ratio of polynomials, found by Remez's exchange on a
grid, with its coefficients then rounded to the type.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from mpmath import mp

Real = Any
Function = Callable[[Real], Real]

GRID_POINTS = 400
# A polynomial with more terms is split in two, since one chain would leave the processor waiting.
LONGEST_CHAIN = 8
DIGITS = {"float": 24, "double": 53}


@dataclass
class Fit:
    name: str
    meaning: str
    function: Function
    interval: tuple[float, float]
    # For each type that uses it: the number of coefficients, and of those in the denominator.
    terms: dict[str, tuple[int, int]]
    # Turns the error into that of the built-in's result. Without it, the error is relative.
    weight: Function | None = None
    # The constant term, if it is not free.
    constant: Real = None
    # Above 1, the first guess puts more of its points at the interval's start.
    crowding: int = 1


def polynomial(single: int, double: int = 0) -> dict[str, tuple[int, int]]:
    return {name: (count, 0) for name, count in (("float", single), ("double", double)) if count}


def of_root(function: Function) -> Function:
    return lambda square: function(mp.sqrt(square))


def power_fit(name: str, base: str, log_base: Real, terms: dict[str, tuple[int, int]]) -> Fit:
    reach = float(0.503 * mp.ln2 / log_base)
    return Fit(name, f"({base}^x - 1) / x", lambda x: mp.expm1(x * log_base) / x, (-reach, reach),
               terms, lambda x: x / mp.exp(x * log_base))


def odd_fit(name: str, label: str, function: Function, reach: float,
            terms: dict[str, tuple[int, int]]) -> Fit:
    return Fit(name, f"({label}(r) - r) / r^3 of x = r^2",
               of_root(lambda r: (function(r) - r) / r**3), (0, reach**2), terms,
               of_root(lambda r: r**3 / function(r)))


def even_fit(name: str, label: str, function: Function, reach: float,
             terms: dict[str, tuple[int, int]]) -> Fit:
    return Fit(name, f"({label}(r) - 1) / r^2 of x = r^2",
               of_root(lambda r: (function(r) - 1) / r**2), (0, reach**2), terms,
               of_root(lambda r: r**2 / function(r)))


def erfc_fit(reach: float, terms: dict[str, tuple[int, int]]) -> Fit:
    return Fit("erfc_ratio", "erfc(x) e^(x^2)", lambda x: mp.erfc(x) * mp.exp(x * x), (0, reach),
               terms, constant=1, crowding=2)


def erf_fit(reach: float, terms: dict[str, tuple[int, int]]) -> Fit:
    return Fit("erf_ratio", "erf(r) / r of x = r^2", of_root(lambda r: mp.erf(r) / r),
               (0, reach**2), terms)


def fits() -> list[Fit]:
    return [
        power_fit("exp_series", "e", 1, polynomial(5, 11)),
        power_fit("exp2_series", "2", mp.ln2, polynomial(5, 11)),
        power_fit("exp10_series", "10", mp.ln10, polynomial(5, 11)),
        Fit("expm1_series", "(e^x - 1 - x) / x^2", lambda x: (mp.expm1(x) - x) / x**2,
            (-0.347, 0.347), polynomial(5, 10), lambda x: x * x / mp.expm1(x)),
        odd_fit("sinh_series", "sinh", mp.sinh, 0.347, polynomial(3, 5)),
        even_fit("cosh_series", "cosh", mp.cosh, 0.347, polynomial(3, 5)),
        Fit("log1p_series", "(log(1 + x) - x) / x^2", lambda x: (mp.log1p(x) - x) / x**2,
            (-0.25, 0.5), polynomial(8), lambda x: x * x / mp.log1p(x)),
        odd_fit("atanh_series", "atanh", mp.atanh, 0.2, polynomial(3, 7)),
        Fit("atanh_tail_series", "(atanh(r) - r - r^3 / 3) / r^5 of x = r^2",
            of_root(lambda r: (mp.atanh(r) - r - r**3 / 3) / r**5), (0, 0.04), polynomial(0, 7),
            lambda x: x * x),
        odd_fit("wide_sin_series", "sin", mp.sin, 1.585, polynomial(4)),
        odd_fit("wide_sin_series", "sin", mp.sin, 1.572, polynomial(0, 8)),
        odd_fit("sin_series", "sin", mp.sin, 0.8, polynomial(3, 6)),
        even_fit("cos_series", "cos", mp.cos, 0.8, polynomial(4, 7)),
        odd_fit("atan_series", "atan", mp.atan, 1, polynomial(8, 19)),
        odd_fit("asin_series", "asin", mp.asin, 0.5, polynomial(5, 12)),
        erf_fit(3.8, {"float": (5, 5)}),
        erf_fit(5.9, {"double": (13, 13)}),
        erfc_fit(10.1, {"float": (4, 4)}),
        erfc_fit(27.3, {"double": (10, 10)}),
        Fit("gamma_ratio", "gamma(w) / (w / e)^(w - 1/2) of x = 1 / w",
            lambda x: mp.gamma(1 / x) * (x * mp.e)**(1 / x - 0.5), (0, 1),
            {"float": (4, 3), "double": (9, 8)}, crowding=2),
        Fit("turn_sin_series", "sin(2 pi r) / r of x = r^2",
            of_root(lambda r: mp.sinpi(2 * r) / r), (0, 0.25), polynomial(5), mp.sqrt),
        Fit("turn_cos_series", "(cos(2 pi r) - 1) / r^2 of x = r^2",
            of_root(lambda r: (mp.cospi(2 * r) - 1) / r**2), (0, 0.25), polynomial(5), lambda x: x),
    ]


def extremes(errors: list[Real], count: int) -> list[int]:
    """The places of the largest errors that alternate in sign, no more than count."""
    places = [0]
    for i, error in enumerate(errors):
        if (error > 0) != (errors[places[-1]] > 0):
            places.append(i)
        elif abs(error) > abs(errors[places[-1]]):
            places[-1] = i
    while len(places) > count:
        places.pop(0 if abs(errors[places[0]]) < abs(errors[places[-1]]) else -1)
    return places


def solve(fit: Fit, type_name: str) -> tuple[list[Real], list[Real], Real]:
    """The numerator and the denominator, highest power first, and their worst error."""
    start, end = fit.interval
    steps = [mp.sinpi(mp.mpf(i + 0.5) / (2 * GRID_POINTS))**2 for i in range(GRID_POINTS)]
    grid = [start + (end - start) * step**fit.crowding for step in steps]
    values = [fit.function(x) for x in grid]
    weights = [abs(fit.weight(x) if fit.weight else 1 / y) for x, y in zip(grid, values)]

    def errors_of(top: list[Real], bottom: list[Real]) -> list[Real]:
        return [(mp.polyval(top, x) / mp.polyval(bottom, x) - y) * weight
                for x, y, weight in zip(grid, values, weights)]

    fixed = [] if fit.constant is None else [fit.constant]
    top_powers = range(fit.terms[type_name][0] - 1, len(fixed) - 1, -1)
    bottom_powers = range(fit.terms[type_name][1], 0, -1)
    count = len(top_powers) + len(bottom_powers) + 1
    places = [int((i + 0.6) / count * GRID_POINTS) for i in range(count)]
    bottom = [1]
    for _ in range(12):
        # The error's term takes the last round's denominator, which makes the equations linear.
        rows = [[grid[i]**power for power in top_powers]
                + [-values[i] * grid[i]**power for power in bottom_powers]
                + [(-1)**row * mp.polyval(bottom, grid[i]) / weights[i]]
                for row, i in enumerate(places)]
        *solution, level = mp.lu_solve(rows, [values[i] - sum(fixed) for i in places])
        top, bottom = solution[:len(top_powers)] + fixed, solution[len(top_powers):] + [1]
        errors = errors_of(top, bottom)
        if mp.norm(errors, mp.inf) < 1.01 * abs(level):
            break
        found = extremes(errors, count)
        places = found if len(found) == count else places
    else:
        raise ArithmeticError(f"{fit.name} does not converge for {type_name}")

    with mp.workprec(DIGITS[type_name]):
        top, bottom = [+mp.mpf(c) for c in top], [+mp.mpf(c) for c in bottom]
    return top, bottom, mp.norm(errors_of(top, bottom), mp.inf)


def literal(value: Real) -> str:
    digits, exponent = float(value).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}"


def horner(variable: str, coefficients: list[Real], argument: str = "x") -> Iterator[str]:
    yield f"   real {variable} = {literal(coefficients[0])};"
    for coefficient in coefficients[1:]:
        yield f"   {variable} = mad({variable}, {argument}, {literal(coefficient)});"


def body(top: list[Real], bottom: list[Real]) -> Iterator[str]:
    if len(bottom) > 1:
        yield from horner("p", top)
        yield from horner("q", bottom)
        yield "   return p / q;"
    elif len(top) > LONGEST_CHAIN:
        yield "   real square = x * x;"
        yield from horner("odd", top[-2::-2][::-1], "square")
        yield from horner("even", top[-3::-2][::-1], "square")
        yield f"   return mad(mad(even, x, odd), x, {literal(top[-1])});"
    else:
        yield from horner("p", top)
        yield "   return p;"


def definition(fit: Fit, type_name: str) -> Iterator[str]:
    top, bottom, error = solve(fit, type_name)
    if fit.weight and fit.interval[0] == 0 and error > 2**-(DIGITS[type_name] + 2):
        # The other coefficients can make up for the rounding of the largest.
        top, bottom, error = solve(replace(fit, constant=top[-1]), type_name)
    start, end = fit.interval
    yield f"/* {fit.meaning} on [{start:.4g}, {end:.4g}]; error 2^{float(mp.log(error, 2)):.1f}. */"
    yield f"static inline real\n{fit.name}(real x)\n{{"
    yield from body(top, bottom)
    yield "}\n"


def main() -> None:
    mp.prec = 256
    print("/* Made by tools/fit_polynomials.py. Each error is what the approximation adds to the"
          " relative\n * error of the function that it serves; the turn_ series give absolute"
          " errors. */\n#pragma once\n")
    for directive, type_name in (("#if PRECISION == 32", "float"), ("#else", "double")):
        print(directive + "\n")
        for fit in fits():
            if type_name in fit.terms:
                print("\n".join(definition(fit, type_name)))
    print("#endif")


if __name__ == "__main__":
    main()
