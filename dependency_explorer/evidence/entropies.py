"""Measures of the uncertainty in a mass function, in nats, with 0 log 0 = 0."""

from collections.abc import Callable

import numpy as np

from dependency_explorer.arrays import Array
from dependency_explorer.errors import unknown_name
from dependency_explorer.evidence import subsets
from dependency_explorer.evidence.mass import MassFunction


def nguyen(m: MassFunction) -> float:
    """H_n = -sum m(A) log m(A)."""
    return _cross_entropy(m.masses, m.masses)


def yager(m: MassFunction) -> float:
    """H_y = -sum m(A) log Pl(A)."""
    return _cross_entropy(m.masses, m.plausibilities)


def dubois_prade(m: MassFunction) -> float:
    """H_d = sum m(A) log |A|."""
    return float(m.masses @ np.log(subsets.sizes(len(m.frame))))


def specificity(m: MassFunction) -> float:
    """H_a = sum m(A) / |A|, which the slides call Pal's. It falls as ignorance grows."""
    return float(m.masses @ (1 / subsets.sizes(len(m.frame))))


def pal(m: MassFunction) -> float:
    """H_n + H_d, the measure that usually goes by Pal's name."""
    return nguyen(m) + dubois_prade(m)


def smets(m: MassFunction) -> float:
    """H_t = -sum log Q(A) over the focal sets."""
    return _cross_entropy(np.sign(m.masses), m.commonalities)


def discord(m: MassFunction) -> float:
    """D = -sum_A m(A) log sum_B m(B) |A & B| / |B|; the inner sum is A's pignistic probability."""
    return _cross_entropy(m.masses, subsets.over_subsets(np.add, m.pignistic()))


def klir_ramer(m: MassFunction) -> float:
    """H_k = D + H_d."""
    return discord(m) + dubois_prade(m)


def harmanec_klir(m: MassFunction) -> float:
    """H_h: the greatest Shannon entropy of any P >= Bel."""
    p = max_entropy_probability(m)
    return _cross_entropy(p, p)


def maeda_ichihashi(m: MassFunction) -> float:
    """H_h + H_d."""
    return harmanec_klir(m) + dubois_prade(m)


def shannon_belief(m: MassFunction) -> float:
    """H_s[Bel] = -sum Bel(A) log Bel(A) over all subsets."""
    return _cross_entropy(m.beliefs, m.beliefs)


def shannon_plausibility(m: MassFunction) -> float:
    """H_s[Pl] = -sum Pl(A) log Pl(A) over all subsets."""
    return _cross_entropy(m.plausibilities, m.plausibilities)


MEASURES: dict[str, Callable[[MassFunction], float]] = {
    measure.__name__: measure
    for measure in (
        nguyen,
        yager,
        dubois_prade,
        specificity,
        pal,
        smets,
        discord,
        klir_ramer,
        harmanec_klir,
        maeda_ichihashi,
        shannon_belief,
        shannon_plausibility,
    )
}


def entropy(m: MassFunction, measure: str) -> float:
    """The value of one of the `MEASURES`."""
    if measure not in MEASURES:
        raise unknown_name("measure", measure, MEASURES)
    return MEASURES[measure](m)


def max_entropy_probability(m: MassFunction) -> Array:
    """The P >= Bel of greatest Shannon entropy.

    The set with the most belief per element must get at least that much, so it gets exactly that,
    evenly; the same then goes for the belief that each of its supersets adds.
    """
    n = len(m.frame)
    probability = np.zeros(n)
    masks, added_belief, added_size = np.arange(1, 2**n), m.beliefs, subsets.sizes(n)
    settled = 0
    while len(masks):
        density = added_belief / added_size
        best = density.argmax()
        probability[(masks[best] & ~settled) >> np.arange(n) & 1 == 1] = max(density[best], 0.0)
        settled = masks[best]
        larger = (masks & settled == settled) & (masks != settled)
        masks = masks[larger]
        added_belief = added_belief[larger] - added_belief[best]
        added_size = added_size[larger] - added_size[best]
    return probability


def _cross_entropy(weights: Array, values: Array) -> float:
    used = weights > 0
    return max(0.0, float(-weights[used] @ np.log(values[used])))
