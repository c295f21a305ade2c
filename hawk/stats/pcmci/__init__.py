"""PCMCI+ (Runge 2020): the search is tigramite's, the independence tests are ours."""
