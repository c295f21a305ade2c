"""`causal`: the verdict, with PCMCI+, TEFS and the wrapper over a grid of lags beside it."""
