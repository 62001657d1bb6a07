"""Training by a recipe: its plan, a run in progress, its history and its report."""
