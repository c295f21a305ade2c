"""Gaussians over the free noises: the closed form where there is one, and a guide's starts."""

from dataclasses import dataclass

import numpy as np

from hawk.processes.counterfactual.latents import Latents
from hawk.processes.counterfactual.model import Values
from hawk.processes.counterfactual.noises import log_normal_density

_PROBES = 48
_NEWTON_STEPS = 25


@dataclass(frozen=True)
class Gaussians:
    """A batch of them: mean + root @ a standard normal."""

    mean: np.ndarray
    root: np.ndarray

    def __getitem__(self, index: int | np.ndarray) -> Gaussians:
        return Gaussians(self.mean[index], self.root[index])

    def at(self, normal: np.ndarray) -> np.ndarray:
        return self.mean + np.einsum("...ij,...j->...i", self.root, normal)

    def log_density(self, z: np.ndarray) -> np.ndarray:
        normal = np.einsum("...ij,...j->...i", np.linalg.inv(self.root), z - self.mean)
        return log_normal_density(normal).sum(-1) - np.linalg.slogdet(self.root)[1]


def linearised(latents: Latents, given: Values, z: np.ndarray, step: float) -> Gaussians:
    """The posterior if the solved noises were linear in the free ones, as they are near `z`."""
    size = z.shape[-1]
    misfits = latents.residuals(given, z)
    moved = [latents.residuals(given, z + step * axis) for axis in np.eye(size)]
    slopes = (np.stack(moved, -1) - misfits[..., None]) / step
    slopes, misfits = (np.where(abs(part) < 1e12, part, 0.0) for part in (slopes, misfits))
    slopes[..., :size, :] = np.eye(size)
    # QR, because squaring the slopes would lose the prior beside a very precise observation.
    rotation, triangle = np.linalg.qr(slopes)
    root = np.linalg.inv(triangle)
    return Gaussians(z - np.einsum("...ij,...kj,...k->...i", root, rotation, misfits), root)


def closed_form(
    latents: Latents, given: Values, batch: int, random: np.random.Generator
) -> tuple[Gaussians, np.ndarray] | None:
    """The posterior and the log evidence, if the log joint is that of a Gaussian.

    That is tested near the mode and far out in the prior, where another mode or a kink would show.
    """
    size = len(latents.free)
    posterior = linearised(latents, given, np.zeros((batch, size)), 1.0)
    normal = random.standard_normal((_PROBES, batch, size))
    probes = np.concatenate([posterior.mean[None], posterior.at(1.5 * normal), 3 * normal])
    joint = latents.log_joint(given, probes)
    ratios = joint - posterior.log_density(probes)
    is_constant = abs(ratios - ratios[0]) < 1e-6 * (1 + abs(joint))
    is_ruled_out = np.isneginf(joint).all(0) & _ruled_out(latents, given, batch)
    return (posterior, ratios[0]) if (is_constant.all(0) | is_ruled_out).all() else None


def _ruled_out(latents: Latents, given: Values, batch: int) -> np.ndarray:
    """Where what is given is impossible, whatever the free noises."""
    is_out = np.zeros(batch, bool)
    for name, node in latents.model.items():
        if {name, *node.parents} <= set(given):
            is_out |= ~np.isfinite(node.log_density(given))
    return is_out


def modes(
    latents: Latents, given: Values, shape: tuple[int, int], random: np.random.Generator
) -> Gaussians:
    """Damped Gauss-Newton from scattered starts, in opposite pairs so as to find mirrored modes."""
    starts, batch = shape
    half = 1.5 * random.standard_normal((starts // 2, batch, len(latents.free)))
    z, reach = np.concatenate([half, -half]), np.ones((starts, batch, 1))

    def cost(z: np.ndarray) -> np.ndarray:
        return np.nan_to_num((latents.residuals(given, z) ** 2).sum(-1, keepdims=True), nan=np.inf)

    for _ in range(_NEWTON_STEPS):
        tried = z + reach * (linearised(latents, given, z, 1e-5).mean - z)
        is_better = cost(tried) < cost(z)
        z = np.where(is_better, tried, z)
        reach = np.where(is_better, np.minimum(2 * reach, 1), reach / 4)
    return Gaussians(z, linearised(latents, given, z, 1e-5).root)
