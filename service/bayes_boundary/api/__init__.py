"""HTTP. `computation.py` follows a request from bytes to bytes; `routes.py` has what each route does."""
