"""The blind prior odds of a driver, learned from the cohort's own Bayes factors."""

import numpy as np
from scipy.special import expit

from focalshift.drivers.mutations.parameters import SELECTION
from focalshift.drivers.trait_prior import ROUNDS, TraitPrior

FIRST_ODDS = 0.002


def log_prior_odds(
    log_bayes_factor: np.ndarray, on_panel: np.ndarray, multiples: np.ndarray, largest: float
) -> np.ndarray:
    """Each gene's log prior odds. A panel's genes were chosen, and have odds of their own."""
    odds = np.empty(len(multiples))
    for alike in (on_panel, ~on_panel):
        odds[alike] = _capped(_fitted_odds(log_bayes_factor[alike], multiples[alike], largest), multiples[alike])
    return np.log(odds)


def _capped(odds: float, multiples: np.ndarray) -> np.ndarray:
    return np.asarray(np.minimum(odds * multiples, SELECTION.largest_prior_odds))


def _fitted_odds(
    log_bayes_factor: np.ndarray, multiples: np.ndarray, largest: float, odds: float = FIRST_ODDS, rounds: int = ROUNDS
) -> float:
    """The average gene's odds of being a driver, by expectation and maximisation."""
    against = np.exp(-log_bayes_factor.clip(-600))
    for _ in range(rounds):
        prior = _capped(odds, multiples)
        driver = prior / (prior + against)
        # Half a driver is added, so that a cohort without any can still show one.
        odds = min((driver.sum() + 0.5) / (multiples @ (1 - driver) + 1), largest)
    return odds


def fitted_prior(log_bayes_factor: np.ndarray, sequenced: np.ndarray, prior: TraitPrior) -> tuple[float, TraitPrior]:
    """The odds, together with the weights of the traits."""
    odds, tested, driver = FIRST_ODDS, np.zeros(len(prior.trust)), np.zeros(len(prior.trust))
    tested[sequenced] = 1
    for _ in range(ROUNDS):
        multiples = prior.multiples[sequenced]
        driver[sequenced] = expit(log_bayes_factor + np.log(_capped(odds, multiples)))
        prior = prior.updated((driver, tested))
        odds = _fitted_odds(log_bayes_factor, prior.multiples[sequenced], SELECTION.largest_mean_odds, odds, rounds=1)
    return odds, prior
