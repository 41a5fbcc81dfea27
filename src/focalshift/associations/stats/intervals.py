"""The level of every confidence interval, and the interval of a proportion."""

import math
from statistics import NormalDist

LEVEL = 0.95
Z = NormalDist().inv_cdf((1 + LEVEL) / 2)


def frequency(k: int, n: int) -> dict[str, float]:
    """k / n, with Wilson's interval: (k + Z^2 / 2 +- Z sqrt(k (n - k) / n + Z^2 / 4)) / (n + Z^2)."""
    middle, reach = k + Z**2 / 2, Z * math.sqrt(k * (n - k) / n + Z**2 / 4)
    low, high = ((middle + side * reach) / (n + Z**2) for side in (-1, 1))
    return {"frequency": k / n, "frequency_low": low if k else 0.0, "frequency_high": high if k < n else 1.0}
