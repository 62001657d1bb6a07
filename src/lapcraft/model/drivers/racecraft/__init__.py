"""How `ace` races other cars. `tactics` is the stage, and the rest are its parts."""
