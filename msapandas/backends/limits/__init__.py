"""How hard a server may be pressed.

`bucket` follows the limits that a server names in its `headers`, `cubic` finds those
that it shows only by refusing, and `width` finds how many calls it works on at once.
`limiter` joins the three, and `retries` says when to give a call up. All these are told
the time and hold no lock, so they also run on a simulated clock. `throttle` adds the
real clock and the threads.
"""
