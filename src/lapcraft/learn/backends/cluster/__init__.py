"""Work on other machines, through a Dask scheduler. Dask is imported only on connecting."""
