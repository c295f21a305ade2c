"""Fit full-covariance Gaussian guides with NumPyro. The only file here that loads JAX."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import numpyro
from numpyro import distributions
from numpyro.infer import SVI, Trace_ELBO

from hawk.processes.counterfactual.gaussians import Gaussians
from hawk.processes.counterfactual.latents import Latents
from hawk.processes.counterfactual.model import Values
from hawk.processes.counterfactual.noises import log_normal_density
from hawk.stats.jax_setup import jax, jnp

PARTICLES = 16
_FIRST_RATE, _LAST_RATE = 0.08, 0.004
_IMPOSSIBLE = -100.0  # stands for log 0 while fitting; the importance weights use the true value


@jax.custom_vjp
def _guarded(z: Any) -> Any:
    """`z`, but a draw at which a formula is undefined does not spoil the gradient of the rest."""
    return z


_guarded.defvjp(lambda z: (z, None), lambda _, slope: (jnp.where(jnp.isfinite(slope), slope, 0),))


class _Unnormalised(distributions.Distribution):
    """The whole model as one site.

    NumPyro adds sites up in an order that varies between runs, which defeats the cache on disk.
    """

    support = distributions.constraints.real

    def __init__(self, log_density: Callable[[Any], Any], shape: tuple[int, ...]) -> None:
        super().__init__(event_shape=shape)
        self._log_density = log_density

    def log_prob(self, value: Any, intermediates: Any = None) -> Any:
        return self._log_density(value)


def fit_guides(
    latents: Latents, given: Values, starts: Gaussians, steps: int, seed: int
) -> tuple[Gaussians, np.ndarray]:
    """One guide from each start, all at once, and their mean negative ELBO at each step.

    Each is fitted in the coordinates that make its start a standard normal, so that one learning
    rate suits wide and narrow posteriors alike.
    """
    shape, count = starts.mean.shape, starts.mean[..., 0].size

    def model(given: Values, mean: Any, root: Any) -> None:
        def log_joint(white: Any) -> Any:
            z = _guarded(mean + (root * white[..., None, :]).sum(-1))
            likelihood = latents.log_likelihood(given, z, jnp)
            likelihood = jnp.where(jnp.isfinite(likelihood), likelihood, _IMPOSSIBLE)
            return likelihood.sum() + log_normal_density(z).sum()

        numpyro.sample("white", _Unnormalised(log_joint, shape))

    def guide(*_: Any) -> None:
        centre = numpyro.param("centre", jnp.zeros(shape))
        factor = _triangular(numpyro.param("factor", jnp.zeros(starts.root.shape)), jnp)
        gaussians = distributions.MultivariateNormal(centre, scale_tril=factor)
        numpyro.sample("white", gaussians.to_event(2))

    adam = numpyro.optim.Adam(lambda at: _FIRST_RATE * (_LAST_RATE / _FIRST_RATE) ** (at / steps))
    svi = SVI(model, guide, adam, Trace_ELBO(PARTICLES))

    # One compiled function of the evidence, so that the next case finds it in the cache on disk.
    # Compiling takes longer than running, so it is optimised only lightly.
    @partial(jax.jit, compiler_options={"xla_backend_optimization_level": 1})
    def fitted(seed: Any, *inputs: Any) -> Any:
        state = svi.init(jax.random.key(seed), *inputs)
        state, losses = jax.lax.scan(lambda now, _: svi.update(now, *inputs), state, length=steps)
        return svi.get_params(state), losses

    with jax.enable_x64(True), numpyro.validation_enabled(False):
        found, losses = jax.device_get(fitted(seed, given, starts.mean, starts.root))
    guides = Gaussians(starts.at(found["centre"]), starts.root @ _triangular(found["factor"], np))
    return guides, losses / count - np.linalg.slogdet(starts.root)[1].mean()


def _triangular(free: Any, xp: Any) -> Any:
    identity = xp.eye(free.shape[-1])
    return xp.tril(free, -1) + identity * xp.exp(identity * free)
