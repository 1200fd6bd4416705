"""The paper's circuit (its Fig. 3): a stimulus channel and a context channel that meet at one response unit.

Every connection runs both ways with one weight, so the noisy network settles to a Boltzmann distribution,
which is small enough to sum exactly.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import softmax

from stereolive.experiments import Claim, Context, Plate, style
from stereolive.experiments.outcome import Finding
from stereolive.separability import interaction

RELAYS = 4  # in each channel, each at -1 or +1
STIMULI, CONTEXTS, RESPONSES = 15, 2, 10
CROSS_WEIGHTS = (0.0, 0.03, 0.1, 0.3, 1.0)


@dataclass(frozen=True, eq=False)
class Network:
    drives: np.ndarray  # (STIMULI, CONTEXTS, 2 * RELAYS): what the sensors send each relay
    lateral: np.ndarray  # (2 * RELAYS, 2 * RELAYS), symmetric
    to_response: np.ndarray  # (2 * RELAYS,)

    @staticmethod
    def random(rng: np.random.Generator, cross_weight: float) -> Network:
        """Gaussian weights, scaled by `cross_weight` where they join one channel to the other."""
        stimulus, context = rng.normal(size=(STIMULI, 1, RELAYS)), rng.normal(size=(1, CONTEXTS, RELAYS))
        lateral = np.triu(rng.normal(0, 0.5, (2 * RELAYS, 2 * RELAYS)), 1)
        lateral[:RELAYS, RELAYS:] *= cross_weight
        drives = np.dstack(np.broadcast_arrays(stimulus, context))
        return Network(drives, lateral + lateral.T, rng.normal(size=2 * RELAYS))

    def settle(self) -> tuple[np.ndarray, np.ndarray]:
        """In each condition, the response's probabilities and each relay's mean state."""
        states = np.array(list(product((-1, 1), repeat=2 * RELAYS)))
        among_relays = self.drives @ states.T + 0.5 * np.sum(states @ self.lateral * states, axis=1)
        with_response = np.outer(states @ self.to_response, np.linspace(-1, 1, RESPONSES))
        joint = softmax(among_relays[..., None] + with_response, axis=(2, 3))
        return joint.sum(axis=2), joint.sum(axis=3) @ states


def feedback_network(context: Context) -> Finding:
    count = 3 if context.quick else 20
    settled = {}
    for cross_weight in CROSS_WEIGHTS:
        rng = context.rng("networks")  # the same networks at each weight
        settled[cross_weight] = [Network.random(rng, cross_weight).settle() for _ in range(count)]
    breach = {weight: np.array([interaction(p) for p, _ in each]) for weight, each in settled.items()}
    feedback = np.median([np.ptp(means[..., :RELAYS], axis=1).max() for _, means in settled[0.0]])
    claim = Claim(
        "A network with feedback obeys the law if its two channels meet only at the response unit.",
        "Proved elsewhere (section 4, Fig. 3)",
        f"In {count} networks the interaction in log odds is at most {breach[0.0].max():.0e}, although "
        f"feedback lets the context move a stimulus relay’s mean by {feedback:.2f} (median of the largest). "
        f"Joining the channels gives a median interaction of {np.median(breach[1.0]):.2f}.",
        breach[0.0].max() < 1e-9 and feedback > 0.1 and np.median(breach[1.0]) > 0.1,
        "Interaction under 1e-9 with feedback over 0.1, and over 0.1 once the channels are joined.",
        f"{RELAYS} binary relays a channel, a response of {RESPONSES} levels and symmetric weights, at "
        "equilibrium.",
    )
    figure, axes = style.new_figure(height_in=2.3)
    columns = {f"{weight:g}": each for weight, each in breach.items()}
    style.dot_columns(axes, columns, [style.BLUE] * len(columns), np.median)
    axes.set(xlabel="Weights between the channels, over those within", ylabel="Interaction in log odds")
    caption = (
        "Feedback networks keep the law until their channels touch: a dot a network, a bar for the median."
    )
    values = {"interaction_by_cross_weight": breach, "feedback": feedback}
    return Finding([claim], [Plate("network", caption, figure)], {"network": values})
