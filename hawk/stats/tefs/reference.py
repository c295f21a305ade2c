"""The same ranking from the stock tefs package."""

import io
from contextlib import redirect_stdout

import numpy as np
from tefs import TEFS

from hawk.data.series.lagged import complete, require_samples
from hawk.stats.tefs.entropy import SHRINK, TransferEntropy


def stock_scores(entropy: TransferEntropy, direction: str) -> list[dict[int, float]]:
    """Each step's scores by feature, with the one added or removed first."""
    data = entropy.data
    usable = complete(entropy.given(data.features)).sum()
    require_samples(data, usable, entropy.fewest_samples, "the lags or the number of features")
    values, cycle = data.train.values * SHRINK, None
    if not data.train.wanted.all():
        # tefs has no mask, but takes separate stretches: one for each wanted time and its past.
        cycle = max(*entropy.feature_lags, *entropy.target_lags) + 1
        times = np.flatnonzero(data.train.wanted)
        values = values[(times[times >= cycle - 1, None] + np.arange(1 - cycle, 1)).ravel()]
    search = TEFS(
        values[:, data.features],
        values[:, [data.target]],
        lag_features=list(entropy.feature_lags),
        lag_target=list(entropy.target_lags),
        direction=direction,
        k=entropy.neighbours,
        cycle_len=cycle,
        verbose=0,
    )
    with redirect_stdout(io.StringIO()):  # it prints at any verbosity
        search.fit()
    return [
        {data.features[column]: float(score) for column, score in step["feature_scores"].items()}
        for step in search.get_result()
    ]
