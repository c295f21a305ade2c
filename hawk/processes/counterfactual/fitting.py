"""Choose and fit each variable's mechanism, and fit it again for the bootstrap."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from hawk.core.context import Context
from hawk.core.errors import InputError
from hawk.core.limits import require_at_most
from hawk.data.prepare.split import LEAST_ROWS, require_rows
from hawk.processes.counterfactual.model import Model, Node, Values
from hawk.processes.counterfactual.noises import NORMAL, Noise, empirical
from hawk.processes.counterfactual.options import CounterfactualOptions
from hawk.processes.counterfactual.regressions import LeastSquares, Logistic
from hawk.processes.counterfactual.result import Form
from hawk.processes.counterfactual.terms import FORMS, Basis, Levels

MOST_ROWS = 200_000
MOST_PARENTS = 60
_MOST_STATES = 6  # whole numbers with more values than this are continuous
_MOST_VALIDATED = 20_000
_MOST_PARAMETERS = 250
_FOLDS = 5


@dataclass
class TrainingRows:
    """Columns of numbers, with NaN where one is missing."""

    columns: Values
    levels: Levels
    words: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    in_time: bool = False
    calendar: Sequence[str] = ()  # columns that Hawk made from the dates

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))


def complete(columns: Values, names: Iterable[str]) -> tuple[Values, np.ndarray]:
    """The rows that have all these variables, and their positions."""
    own = {name: columns[name] for name in names}
    kept = np.flatnonzero(np.all([np.isfinite(column) for column in own.values()], axis=0))
    return {name: column[kept] for name, column in own.items()}, kept


def levels_of(column: np.ndarray) -> tuple[float, ...]:
    """The states of a numeric column, or none if it is continuous."""
    distinct = np.unique(column[np.isfinite(column)])
    is_few = len(distinct) <= _MOST_STATES and (distinct == distinct.round()).all()
    return tuple(distinct.tolist()) if is_few or len(distinct) == 2 else ()


class Mechanism:
    def __init__(
        self,
        name: str,
        parents: Sequence[str],
        proxies: tuple[str, ...],
        train: TrainingRows,
        options: CounterfactualOptions,
    ) -> None:
        self.name, self.parents, self.proxies, self._train = name, parents, proxies, train
        require_at_most(len(parents), MOST_PARENTS, f"parents of '{name}'", "Remove weak links.")
        self.rows, self.positions = complete(train.columns, [name, *parents])
        count = len(self.positions)
        needed = max(LEAST_ROWS, 2 * sum(len(train.levels.get(p, [0])) for p in parents))
        where = f"'{name}' and its parents are all present in only"
        require_rows(count, where, "Give more rows, or fewer links", needed, "dataset_train")
        if not np.ptp(self.rows[name]):
            raise InputError(
                f"'{name}' is constant in the training rows, so nothing can be learned of its "
                "causes or effects. Remove it from the graph.",
                "dataset_train",
            )
        self.form = self._chosen_form(options)
        self.regression = self._regression(self.form, self.rows)
        self.parameters = self.regression.refit(np.ones(count))
        # The calendar stays normal, so that a case without a date still has a closed form.
        if isinstance(self.regression, LeastSquares) and name not in train.calendar:
            residuals = self.regression.node(self.parameters).solved(self.rows)
            self.regression.noise = _chosen_noise(residuals)

    def node(self, parameters: np.ndarray | None = None) -> Node:
        own = self.parameters if parameters is None else parameters
        return self.regression.node(own, self.proxies)

    def refit(self, weights: np.ndarray) -> np.ndarray:
        return self.regression.refit(weights[self.positions])

    def _regression(self, form: Form, rows: Values) -> LeastSquares | Logistic:
        levels = self._train.levels.get(self.name, ())
        most = _MOST_PARAMETERS // max(len(levels) - 1, 1)
        terms = Basis.fit(self.parents, self._train.levels, rows, form, most)
        if levels:
            return Logistic(self.name, terms, rows, levels, self._train.words.get(self.name, ()))
        return LeastSquares(self.name, terms, rows)

    def _chosen_form(self, options: CounterfactualOptions) -> Form:
        """The simplest form that no other beats by a standard error, on rows left out in turn."""
        if options.mechanisms == "linear" or set(self.parents) <= set(self._train.levels):
            return "linear"
        picked = np.arange(len(self.positions))
        if not self._train.in_time:
            picked = np.random.default_rng(options.seed).permutation(picked)
        picked = picked[:: -(-len(picked) // _MOST_VALIDATED)]
        rows = {name: column[picked] for name, column in self.rows.items()}
        folds = np.arange(len(picked)) * _FOLDS // len(picked)
        states = max(len(self._train.levels.get(self.name, ())) - 1, 1)
        forms = [form for form in FORMS if form != "linear" or options.mechanisms != "smooth"]
        best, least = forms[0], np.zeros(0)
        for form in forms:
            regression = self._regression(form, rows)
            size = regression.terms.shared * states
            if form != forms[0] and size > min(len(picked) / 5, _MOST_PARAMETERS):
                break
            losses = np.zeros(len(picked))
            for fold in range(_FOLDS):
                left_out = folds == fold
                losses[left_out] = regression.losses(regression.solve(1.0 - left_out))[left_out]
            if form == forms[0] or _is_gain(least - losses, 1):
                best, least = form, losses
        return best


def _is_gain(gains: np.ndarray, errors: float) -> bool:
    return bool(gains.mean() > errors * gains.std() / np.sqrt(len(gains)))


def _chosen_noise(residuals: np.ndarray) -> Noise:
    """Normal, unless the shape of each half of the residuals clearly suits the other better."""
    if len(residuals) < 100:
        return NORMAL
    halves = residuals[::2], residuals[1::2]
    gains = [
        empirical(seen).log_density(unseen, np) - NORMAL.log_density(unseen, np)
        for seen, unseen in (halves, halves[::-1])
    ]
    # Clipped, or the few far values that most call for another shape would hide the gain.
    return empirical(residuals) if _is_gain(np.concatenate(gains).clip(-5, 5), 2) else NORMAL


class FittedModel:
    """The mechanisms of a graph, whose variables come causes first."""

    def __init__(
        self,
        parents: Mapping[str, Sequence[str]],
        proxies: Mapping[str, tuple[str, ...]],
        train: TrainingRows,
        options: CounterfactualOptions,
        context: Context,
    ) -> None:
        self.train, self.refits, self._seed = train, options.refits, options.seed
        self.mechanisms: dict[str, Mechanism] = {}
        for name, own in parents.items():
            context.report(len(self.mechanisms) / len(parents), f"Fitting {name}")
            self.mechanisms[name] = Mechanism(name, own, proxies.get(name, ()), train, options)
        self.model: Model = {name: own.node() for name, own in self.mechanisms.items()}
        self._refitted: dict[str, np.ndarray] = {}

    def weights(self, refit: int) -> np.ndarray:
        """A Bayesian bootstrap of the rows. Neighbours in time share a weight.

        Refit 0 is the fit itself.
        """
        count = len(self.train)
        if refit == 0:
            return np.ones(count)
        block = round(count ** (1 / 3)) if self.train.in_time else 1
        weights = np.random.default_rng([self._seed, refit]).exponential(size=count // block + 1)
        return (weights / weights.mean()).repeat(block)[:count]

    def refitted(self, names: Iterable[str], refit: int | slice = slice(None)) -> Model:
        """These variables under one refit, or under all of them at once."""
        model = {}
        for name in names:
            own = self.mechanisms[name]
            if name not in self._refitted:
                stack = [own.refit(self.weights(at)) for at in range(self.refits)]
                self._refitted[name] = np.stack(stack)
            model[name] = own.node(self._refitted[name][refit])
        return model
