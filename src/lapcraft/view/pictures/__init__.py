"""Pictures in pixels, drawn by Matplotlib. Each shows a track through `track_layers`."""
