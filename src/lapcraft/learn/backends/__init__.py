"""Where work runs when this process's threads are not enough: processes, a cluster or a GPU."""
