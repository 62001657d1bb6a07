"""Pictures and offline pages that show tracks, races and training runs."""
