"""Unigram scores as the reference reads them, which is not always the nearest float.

Its JSON parser gathers the digits in a 64-bit integer, makes that a float, and scales it by a
power of ten: two roundings. The last bit breaks ties between segmentations, so it decides ids.
"""

import sys
from decimal import Decimal

from app.errors import ConfigError

_LARGEST_POWER = 308
_POWERS = [float(10**exponent) for exponent in range(_LARGEST_POWER + 1)]


def read_score(written: Decimal) -> float:
    mantissa, _, power = str(written).partition("E")
    whole, _, fraction = mantissa.partition(".")
    digits, exponent = int(whole + fraction), int(power or 0) - len(fraction)
    while abs(digits) >= 2**64:
        digits, exponent = int(str(digits)[:-1]), exponent + 1
    score = float(digits)
    while exponent < -_LARGEST_POWER and score:
        score, exponent = score / _POWERS[-1], exponent + _LARGEST_POWER
    if not score:
        return score
    if exponent < 0:
        return score / _POWERS[-exponent]
    if written.copy_abs() > sys.float_info.max:
        raise ConfigError(f"model.vocab: the score {written:.3g} is out of range")
    return score * _POWERS[exponent]
