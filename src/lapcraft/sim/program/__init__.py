"""The engine's whole step for one car, ready to be translated: for a GPU's thread, or for a page.

The functions here are only ever translated, and so is all that they call. With one lane, the
engine's loop over chunks of sixteen walls or bodies is a loop over single ones.
"""
