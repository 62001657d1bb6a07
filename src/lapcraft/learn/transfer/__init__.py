"""Moving a built-in driver to a car of the user's choice."""
