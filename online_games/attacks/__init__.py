"""Which searches each kind of grade runs, and the calls that run them."""
