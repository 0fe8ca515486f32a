"""Ways to form clusters, one a file. `methods` lists them."""
