"""Genes: which of a car's numbers evolve, and how a genome sets them."""

import logging
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from lapcraft.drivers.driver import Driver
from lapcraft.engine.parameters import Parameters, Values
from lapcraft.errors import InputError
from lapcraft.schema import Schema
from lapcraft.tracks.track import Floats

_LEAST_SPREAD = 0.03
"""Whitening magnifies no input as if it varied less than this."""
_UNSEEN_SPREAD = 0.25
"""For inputs that are the same at every start, such as the yaw rate."""
_WHITE_SPREAD = 0.6
"""The spread that every input is brought to."""

_log = logging.getLogger("lapcraft")


class Gene(Schema):
    name: str
    """A parameter, such as `car.drive_mps2`. One that is a list gives a gene for each entry."""
    low: float = Field(ge=-1e6, le=1e6)
    high: float = Field(ge=-1e6, le=1e6)
    unit: float = Field(0.0, ge=0)
    """How much 1 in the genome changes the value; 0 is half the range."""
    mirrored: bool = False
    """For `driver.weights`: tie them so that left and right are treated alike."""
    whitened: bool = False
    """For `driver.weights`: search as if the inputs were centred, alike and uncorrelated."""

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.low >= self.high:
            raise ValueError(f"low ({self.low:g}) must be less than high ({self.high:g}).")
        if self.mirrored and self.low != -self.high:
            raise ValueError(
                "mirrored weights come in opposite pairs, so low must be minus high. "
                "Change either, or set mirrored to false."
            )
        return self


class Genes:
    """A genome is a vector of any real numbers. Zero is the driver as given; bounds clip."""

    def __init__(self, driver: Driver, genes: Sequence[Gene]) -> None:
        self.parameters = Parameters(driver)
        self.lowest, self.highest = self.parameters.defaults.copy(), self.parameters.defaults.copy()
        self._sources = np.zeros(len(self.lowest), np.int64)
        self._factors = np.zeros(len(self.lowest))
        self.size = 0
        self.whitened = any(gene.whitened for gene in genes)
        self._whitening: tuple[NDArray[np.int64], Floats] | None = None
        for gene in genes:
            self._add(gene)
        if not self.size:
            raise InputError("genes: nothing evolves. Name a parameter, such as driver.weights.")
        for bounds in (self.lowest, self.highest):
            self.parameters.driver_with(bounds, "A gene's bounds")

    def _add(self, gene: Gene) -> None:
        rows = self.parameters.find(gene.name)
        if self._factors[rows].any():
            raise InputError(f'genes: "{gene.name}" is listed twice. Remove one.')
        own = np.arange(rows.stop - rows.start)
        partners, signs = own, np.ones(len(own))
        if (gene.mirrored or gene.whitened) and rows != self.parameters.rows.get("driver.weights"):
            raise InputError(
                f'genes: "{gene.name}" cannot be mirrored or whitened; only driver.weights can.'
            )
        if gene.mirrored:
            driver = self.parameters.driver
            mirror = driver.driver.mirror(driver.car)
            if mirror is None:
                _log.info("The rays are not symmetric, so the weights are not mirrored.")
            partners, signs = mirror or (partners, signs)
        # A weight that must equal its own negative stays as it is.
        free = (partners != own) | (signs > 0)
        leads = free & (own <= partners)
        numbers = np.cumsum(leads) - 1
        unit = gene.unit or (gene.high - gene.low) / 2
        self._sources[rows] = self.size + numbers[np.minimum(own, partners)].clip(min=0)
        self._factors[rows] = unit * np.where(leads, 1.0, signs) * free
        self.lowest[rows], self.highest[rows] = gene.low, gene.high
        self.size += int(leads.sum())

    def whiten(self, inputs: Floats) -> None:
        """Fit the genome's axes to (samples, inputs) that a driver is likely to be given.

        Neighbouring rays read nearly the same, and what matters is their small differences. The
        optimiser would learn that in the end, but it takes thousands of generations.
        """
        driver = self.parameters.driver
        if mirror := driver.car.mirrored_sensors():
            inputs = np.vstack([inputs, inputs[:, mirror[0]] * mirror[1]])
        covariance = np.atleast_2d(np.cov(inputs.T))
        covariance += np.diag(np.where(np.diag(covariance) < 1e-12, _UNSEEN_SPREAD**2, 0))
        spreads, axes = np.linalg.eigh(covariance)
        scaling = (axes / np.sqrt(spreads.clip(min=0) + _LEAST_SPREAD**2)) @ axes.T * _WHITE_SPREAD
        transform = np.eye(1 + len(scaling))
        transform[1:] = np.column_stack([-scaling @ inputs.mean(axis=0), scaling])
        places = self.parameters.rows["driver.weights"].start + driver.driver.input_weights(
            driver.car
        )
        self._whitening = places, transform

    def values(self, genomes: Floats) -> Values:
        """(n, parameters) from (n, size)."""
        start = self.parameters.defaults.clip(self.lowest, self.highest)
        changes = genomes[:, self._sources] * self._factors
        if self._whitening:
            places, transform = self._whitening
            # Not by BLAS, whose rounding depends on how many genomes there are.
            changes[:, places] = np.einsum("gui,ij->guj", changes[:, places], transform)
        moved = start + changes
        return np.asarray(moved.clip(self.lowest, self.highest), np.float32)

    def driver(self, genome: Floats) -> Driver:
        return self.parameters.driver_with(self.values(genome[None])[0])
