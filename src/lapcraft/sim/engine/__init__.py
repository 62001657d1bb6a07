"""The simulator. It knows no files, plots or optimisers."""
