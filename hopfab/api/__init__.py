"""The public functions, one module for each command. `hopfab` itself exports them."""
