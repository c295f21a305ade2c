"""The verdict: one calibrated answer to what drives the target.

A stepwise regression on lagged variables and on simple shapes of them finds what the target depends
on, given its own past. Same-step neighbours are then oriented, and effects of the target dropped.
"""
