"""Genes: which of a car's numbers evolve, and how a genome sets them."""

import logging
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.io.errors import InputError
from lapcraft.learn.evolution.gene import COLOUR, NOTES, WEIGHTS, Gene
from lapcraft.learn.evolution.lineage import Trait
from lapcraft.learn.evolution.whitening import whitening_matrix
from lapcraft.learn.optimisers.optimiser import Mask, Space
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.parameters import Parameters, Values

Indices = NDArray[np.int64]

_log = logging.getLogger("lapcraft")


class Whitening(NamedTuple):
    rows: Indices
    """(units, 1 + inputs) the bias and weights of each unit that the inputs feed."""
    matrix: Floats


class _Placed(NamedTuple):
    gene: Gene
    rows: slice
    leads: Indices
    """The row that each of its places in the genome stands for."""
    places: slice
    units: Floats
    """Of each of those places."""


class Genes:
    """A genome is a vector of any real numbers. Zero is the driver as given; bounds clip.

    Each *row* is a parameter or, after those, a passenger. It is its start plus its factor times
    one number of the genome.
    """

    def __init__(self, driver: Driver, genes: Sequence[Gene]) -> None:
        self.parameters = Parameters(driver)
        self._count = len(self.parameters.defaults)
        passengers = [gene for gene in genes if gene.kind == "passenger"]
        own = [_own_passenger(driver, gene) for gene in passengers]
        self._own = np.append(self.parameters.defaults, np.array(own, np.float32))
        self._passenger_rows = {gene.key: self._count + at for at, gene in enumerate(passengers)}
        self._start, self._low, self._high = self._own.copy(), self._own.copy(), self._own.copy()
        self._sources = np.zeros(len(self._own), np.int64)
        self._factors = np.zeros(len(self._own))
        self._whole, self._taken = np.zeros((2, len(self._own)), bool)
        self._placed: dict[str, _Placed] = {}
        self.size = 0
        self.whitened = any(gene.whitened for gene in genes)
        self.whitening: Whitening | None = None
        for gene in genes:
            self._add(gene)
        if not self.size:
            raise InputError("genes: nothing evolves. Name a parameter, such as driver.weights.")
        self._start = self._start.clip(self._low, self._high)
        self._leads = np.concatenate([placed.leads for placed in self._placed.values()])
        self.lowest, self.highest = self._low[: self._count], self._high[: self._count]
        self.space = self._space()
        self.traits, self._trait_rows = self._traits()
        for bounds in (self.lowest, self.highest):
            self.parameters.driver_with(bounds, "A gene's bounds")

    def _claim(self, name: str, *, passenger: bool = False) -> slice:
        row = self._passenger_rows[name] if passenger else None
        rows = self.parameters.find(name) if row is None else slice(row, row + 1)
        if self._taken[rows].any():
            raise InputError(f'genes: "{name}" is listed twice. Remove one.')
        self._taken[rows] = True
        return rows

    def _add(self, gene: Gene) -> None:
        rows = self._claim(gene.key, passenger=gene.kind == "passenger")
        own = np.arange(rows.stop - rows.start)
        partners, signs = own, np.ones(len(own))
        driver = self.parameters.driver
        if (gene.mirrored or gene.whitened) and not driver.car.input_names:
            raise InputError(
                "genes: the driver has no inputs to mirror or whiten. Give the car a gauge, or "
                'rays whose response is not "none".'
            )
        if gene.mirrored:
            mirror = driver.driver.mirror(driver.car)
            if mirror is None:
                _log.info("The sensors are not symmetric, so the weights are not mirrored.")
            partners, signs = mirror or (partners, signs)
        # A weight that must equal its own negative stays as it is, as does any multiple of 0.
        free = ((partners != own) | (signs > 0)) & ((self._own[rows] != 0) | (not gene.relative))
        if gene.relative and not free.any():
            raise InputError(
                f'genes: "{gene.name}" is 0, and so is any multiple of it. Set relative to false.'
            )
        leads = free & (own <= partners)
        sources = self.size + (np.cumsum(leads) - 1)[np.minimum(own, partners)].clip(min=0)
        units = np.full(len(own), gene.unit or (gene.high - gene.low) / 2)
        if gene.pedal_unit:
            units[driver.driver.pedal_weights(driver.car)] = gene.pedal_unit
        factors = units * np.where(leads, 1.0, signs) * free
        for name in (None, *gene.also):
            into = rows if name is None else self._claim(name)
            if len(own) not in (1, into.stop - into.start):
                raise InputError(
                    f'genes: "{gene.name}" has {len(own)} numbers, but "{name}" has '
                    f"{into.stop - into.start}. Give each a gene of its own."
                )
            scale = self._own[into] if gene.relative else 1.0
            ends = np.multiply(gene.low, scale), np.multiply(gene.high, scale)
            self._low[into], self._high[into] = np.minimum(*ends), np.maximum(*ends)
            self._start[into] = self._own[into if gene.relative else rows]
            self._sources[into], self._factors[into] = sources, factors * scale
            self._whole[into] = gene.kind == "integer"
        places = slice(self.size, self.size + int(leads.sum()))
        self._placed[gene.key] = _Placed(gene, rows, rows.start + own[leads], places, units[leads])
        self.size = places.stop

    def _space(self) -> Space:
        start, factors = self._start[self._leads].astype(float), self._factors[self._leads]
        # Half a step beyond its bounds, an integer's first and last values are as likely as any.
        slack = 0.5 * self._whole[self._leads]
        ends = self._low[self._leads] - slack, self._high[self._leads] + slack
        low, high = np.sort((np.array(ends) - start) / factors, axis=0)
        reach = np.full(self.size, np.inf)
        for gene, _, _, places, units in self._placed.values():
            if gene.spread is not None:
                reach[places] = gene.spread / units
        return Space(low, high, np.maximum(low, -reach), np.minimum(high, reach), -start / factors)

    def _traits(self) -> tuple[list[Trait], Indices]:
        traits, trait_rows = [], []
        for key, (gene, rows, leads, *_) in self._placed.items():
            for row in leads if key not in (WEIGHTS, *NOTES) else ():
                name = key if rows.stop - rows.start == 1 else f"{key}.{row - rows.start}"
                traits.append(Trait(name, gene.kind, float(self._low[row]), float(self._high[row])))
                trait_rows.append(row)
        return traits, np.array(trait_rows, np.int64)

    def whiten(self, inputs: Floats) -> None:
        """Fit the genome's axes to (samples, inputs) that a driver is likely to be given."""
        driver = self.parameters.driver
        places = driver.driver.input_weights(driver.car)
        if places is None:
            _log.info("This kind of driver's weights cannot be whitened, so they are not.")
            self.whitened = False
            return
        if not np.isfinite(inputs).all():
            raise InputError("car.rays: a range_m is too short to measure. Make it longer.")
        if mirror := driver.car.mirrored_sensors():
            inputs = np.vstack([inputs, inputs[:, mirror[0]] * mirror[1]])
        rows = self.parameters.rows[WEIGHTS].start + places
        self.whitening = Whitening(rows, whitening_matrix(inputs))

    def _rows(self, genomes: Floats) -> Values:
        changes = genomes.take(self._sources, axis=1).astype(float, copy=False)
        changes *= self._factors
        if self.whitening:
            rows, matrix = self.whitening
            # A product for each genome, since the rounding of one for all depends on their number.
            changes[:, rows] = changes.take(rows, axis=1) @ matrix
        changes += self._start.astype(float)
        rows = changes.astype(np.float32)
        if self._whole.any():
            rows[:, self._whole] = np.rint(rows[:, self._whole])
        # Compiled code makes indices of some values, so not even a NaN may leave its bounds.
        return np.fmin(np.fmax(rows, self._low, out=rows), self._high, out=rows)

    def values(self, genomes: Floats) -> Values:
        """(n, parameters) from (n, size)."""
        return self._rows(genomes)[:, : self._count]

    def trait_values(self, genomes: Floats) -> Floats:
        """(n, traits) from (n, size)."""
        return self._rows(genomes)[:, self._trait_rows].astype(float)

    def named(self, genomes: Floats) -> dict[str, Floats]:
        """Each gene's (n, entries) values, which mean the same under any recipe."""
        rows = self._rows(genomes).astype(float)
        return {key: rows[:, placed.rows] for key, placed in self._placed.items()}

    def genomes(self, named: Mapping[str, Floats]) -> Floats | None:
        """The inverse of `named`. Other genes are 0; None if no gene's name and size match."""
        matching = [
            (rows, named[key])
            for key, (_, rows, *_) in self._placed.items()
            if key in named and named[key].shape[1:] == (rows.stop - rows.start,)
        ]
        if not matching:
            return None
        changes = np.zeros((len(matching[0][1]), len(self._own)))
        for rows, values in matching:
            changes[:, rows] = values - self._start[rows]
        if self.whitening:
            fed, matrix = self.whitening
            changes[:, fed] = np.einsum("gui,ij->guj", changes[:, fed], np.linalg.inv(matrix))
        return np.asarray(changes[:, self._leads] / self._factors[self._leads])

    def places_of(self, key: str) -> slice | None:
        """In the genome, if it has that gene."""
        return self._placed[key].places if key in self._placed else None

    def mask(self, keys: Collection[str]) -> Mask:
        """The places in the genome of these genes, or of the weights that these fans feed."""
        mask = np.zeros(self.size, bool)
        for key in keys:
            mask[self._placed[key].places if key in self._placed else self._fed_by(key)] = True
        return mask

    def _fed_by(self, fan_key: str) -> Indices:
        driver, number = self.parameters.driver, int(fan_key.rpartition(".")[2])
        counts = [len(fan.angles_deg) * (fan.response != "none") for fan in driver.car.rays]
        places, first = driver.driver.input_weights(driver.car), 1 + sum(counts[:number])
        if places is None or WEIGHTS not in self._placed:
            _log.info("No weights evolve that %s feeds alone, so none wait for it.", fan_key)
            return np.zeros(0, np.int64)
        rows = self.parameters.rows[WEIGHTS].start + places[:, first : first + counts[number]]
        return np.asarray(self._sources[rows][self._factors[rows] != 0])

    def is_like(self, other: "Genes") -> bool:
        """Whether the two have the same genes, in the same places and from the same values."""
        ours, theirs = ([(p.gene, p.places) for p in g._placed.values()] for g in (self, other))
        return ours == theirs and np.allclose(self.space.nought, other.space.nought)

    def driver(self, genome: Floats) -> Driver:
        rows = self._rows(genome[None])[0]
        driver = self.parameters.driver_with(rows[: self._count])
        if COLOUR not in self._passenger_rows:
            return driver
        hue_deg = float(str(rows[self._passenger_rows[COLOUR]]))
        return driver.model_copy(update={"car": driver.car.model_copy(update={"hue_deg": hue_deg})})


def _own_passenger(driver: Driver, gene: Gene) -> float:
    hue_deg = driver.car.hue_deg if gene.key == COLOUR else None
    return (gene.low + gene.high) / 2 if hue_deg is None else hue_deg
