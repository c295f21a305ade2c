"""The verdict: one calibrated answer to what drives the target.

A stepwise regression on lagged variables and on simple shapes of them finds what the target depends
on, given its own past. Each of those is then put to several tests of direction, and is called a
cause only where they agree. `drivers.reach_verdict` is the way in.
"""
