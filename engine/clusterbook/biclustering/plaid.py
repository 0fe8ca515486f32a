"""The plaid model: the matrix as a background plus layers, each a mean with row and column effects.

Lazzeroni and Owen (2002), Plaid models for gene expression data, Statistica Sinica 12; fitted by the binary least
squares of Turner, Bailey and Krzanowski (2005), Computational Statistics and Data Analysis 48.
"""

from dataclasses import dataclass
from threading import Event
from typing import Self

import numpy as np

from clusterbook.arrays import Bools, Floats, Ints
from clusterbook.biclustering.blocks import ROUNDING, Block, Fit, Reals, additive_fit
from clusterbook.language import _
from clusterbook.notes import note
from clusterbook.parallel import checkpoint, run_each, run_one
from clusterbook.progress import listener
from clusterbook.seeds import stream
from clusterbook.settings.biclustering import BiclusterSettings

_DIRECTIONS = 6  # Leading singular vectors, whose two extreme columns each start a search upwards and downwards.
_ROUNDS = 8
_FINALISTS = 3
_BACK_FITS = 50
_EXACT = 1e-12  # The share of the sum of squares that back-fitting may leave of a perfect fit.


@dataclass(frozen=True, eq=False)
class Layer:
    block: Block
    effects: Floats

    @classmethod
    def fitted(cls, residual: Floats, block: Block) -> Self:
        return cls(block, additive_fit(residual[block.cells]))

    @property
    def sum_of_squares(self) -> float:
        return float(np.square(self.effects).sum())


def plaid(matrix: Floats, k: int, settings: BiclusterSettings, seed: int) -> Fit:
    model = _Model(matrix.copy(), [], settings)
    model.back_fit()
    nothing_left = max(_EXACT * model.error, ROUNDING * float(np.vdot(matrix, matrix)))
    for position in range(settings.max_layers):
        layer = _next_layer(model.residual, settings, seed, position) if model.error > nothing_left else None
        if layer is None:
            break
        model.add(layer)
        model.back_fit()
        model.review_members()
    full = len(model.layers) == settings.max_layers
    blocks = [layer.block for layer in _without_idle_layers(model, nothing_left).layers]
    text = _("The search stopped at max_layers = {count}; raise it to look for more.").format(count=settings.max_layers)
    return Fit(blocks, notes=[note("max_layers", text)] * full)


@dataclass
class _Model:
    """The layers, and what they and the background leave of the matrix."""

    residual: Floats
    layers: list[Layer]
    settings: BiclusterSettings

    @property
    def error(self) -> float:
        return float(np.vdot(self.residual, self.residual))

    def add(self, layer: Layer) -> None:
        self.residual[layer.block.cells] -= layer.effects
        self.layers.append(layer)

    def take_out(self, position: int) -> Block:
        layer = self.layers.pop(position)
        self.residual[layer.block.cells] += layer.effects
        return layer.block

    def back_fit(self) -> None:
        before = np.inf
        for done in range(_BACK_FITS):
            listener().update(_("Refitting the layers"), done / _BACK_FITS)
            for _layer in range(len(self.layers)):
                block = self.take_out(0)
                self.add(Layer.fitted(self.residual, block))
            if self.settings.background:
                self.residual -= self.residual.mean(axis=0)
                self.residual -= self.residual.mean(axis=1, keepdims=True)
            if (after := self.error) >= before * (1 - 1e-5):
                return
            before = after

    def review_members(self) -> None:
        """Estimate each layer's members again, now that the other layers no longer blur it."""
        for _round in range(_ROUNDS):
            moved = False
            for _layer in range(len(self.layers)):
                block = self.take_out(0)
                if layer := _settled(self.residual, block, self.settings):
                    self.add(layer)
                moved |= not (layer and layer.block.same_as(block))
            if not moved:
                return
            self.back_fit()

    def bic(self, least_error: float) -> float:
        cells = self.residual.size
        parameters = sum(len(layer.block.rows) + len(layer.block.columns) - 1 for layer in self.layers)
        return float(cells * np.log(max(self.error, least_error) / cells) + parameters * np.log(cells))


def _without_idle_layers(model: _Model, least_error: float) -> _Model:
    for position in reversed(range(len(model.layers))):
        rest = _Model(model.residual.copy(), list(model.layers), model.settings)
        rest.take_out(position)
        rest.back_fit()
        if rest.bic(least_error) < model.bic(least_error):
            model = rest
    return model


def _next_layer(residual: Floats, settings: BiclusterSettings, seed: int, position: int) -> Layer | None:
    """The best layer of the residual, if it beats the best of every copy that is shuffled within its columns."""
    task = _("Looking for layer {number}").format(number=position + 1)
    # Single precision is enough for a search; column after column in memory is what shuffling wants.
    scaled: Reals = np.asfortranarray(residual / np.abs(residual).max(), np.float32)
    layer = run_one(lambda: _best_layer(scaled, settings, stream(seed, "plaid", position)), task)
    if layer is None:
        return None
    beaten = Event()

    def challenge(shuffle: int) -> None:
        if not beaten.is_set():
            random = stream(seed, f"plaid shuffle {position}", shuffle)
            rival = _best_layer(random.permuted(scaled, axis=0), settings, random)
            if rival and rival.sum_of_squares >= layer.sum_of_squares * (1 - 1e-5):
                beaten.set()

    run_each(challenge, range(settings.shuffles), task)
    return None if beaten.is_set() else Layer.fitted(residual, layer.block)


def _best_layer(residual: Reals, settings: BiclusterSettings, random: np.random.Generator) -> Layer | None:
    layers = [_settled(residual, block, settings) for block in _level_blocks(residual, random)]
    return max(filter(None, layers), key=lambda layer: layer.sum_of_squares, default=None)


def _level_blocks(residual: Reals, random: np.random.Generator) -> list[Block]:
    """The best few blocks of one high or low level, by binary least squares from many starts at once."""
    origins = np.tile(_telling_columns(residual, random), 2)
    signs = np.repeat(np.array([[1], [-1]], residual.dtype), len(origins) // 2, axis=0)
    heights = signs * residual.T[origins]
    rows = _upper_group(heights, heights > heights.max(axis=1, keepdims=True) / 2)
    sums = signs * rows @ residual
    sums[np.arange(len(origins)), origins] = 0  # A start's own column is high by construction.
    columns = _upper_group(sums, sums == sums.max(axis=1, keepdims=True))
    columns[np.arange(len(origins)), origins] = True
    for _round in range(_ROUNDS // 2):
        checkpoint()
        rows = _upper_group(signs * columns @ residual.T, rows)
        sums = signs * rows @ residual
        columns = _upper_group(sums, columns)
    strength = (sums * columns).sum(axis=1) / np.sqrt(np.maximum(rows.sum(axis=1) * columns.sum(axis=1), 1))
    strength[columns.sum(axis=1) < 2] = 0
    distinct = np.unique(-strength, return_index=True)[1]
    return [Block.where(rows[start], columns[start]) for start in distinct[:_FINALISTS]]


def _telling_columns(residual: Reals, random: np.random.Generator) -> Ints:
    """By correlations, not covariances: z-scores shrink the noise of the very columns that hold a layer."""
    width = residual.shape[1]
    if width <= 2 * _DIRECTIONS:
        return np.arange(width)
    directions = random.standard_normal((width, _DIRECTIONS)).astype(residual.dtype)
    lengths = np.sqrt(np.einsum("ij,ij->j", residual, residual) + 1e-30)[:, None]
    for _round in range(4):
        directions = np.linalg.qr(residual.T @ (residual @ (directions / lengths)) / lengths).Q
    return np.union1d(directions.argmax(axis=0), directions.argmin(axis=0))


def _upper_group(scores: Reals, members: Bools) -> Bools:
    """In each line, the scores that lie nearer to the members' mean than to 0."""
    for _round in range(2):
        level = np.einsum("ij,ij->i", scores, members) / np.maximum(np.count_nonzero(members, axis=1), 1)
        members = scores > np.maximum(level / 2, 0).astype(scores.dtype)[:, None]
    return members


def _settled(residual: Reals, block: Block, settings: BiclusterSettings) -> Layer | None:
    """Update and prune rows and columns in turn, until they stand still; None if too few are left."""
    row_sums, column_sums = (residual.sum(axis=1), residual.sum(axis=0)) if settings.background else (None, None)
    for _round in range(_ROUNDS):
        if not block.is_two_way:
            break
        rows = _members(_strip(residual, block.columns, row_sums), block.rows, settings.row_release)
        if len(rows) < 2:
            return None
        columns = _members(_strip(residual.T, rows, column_sums), block.columns, settings.column_release)
        block, before = Block(rows, columns), block
        if block.same_as(before):
            break
    return Layer.fitted(residual, block) if block.is_two_way else None


def _strip(residual: Reals, columns: Ints, row_sums: Reals | None) -> Reals:
    """Some columns of the residual, as they would be if each row's background effect came from the other columns.

    Otherwise the background soaks up part of a layer, most of all in the rows that belong to several.
    """
    strip, others = residual[:, columns], residual.shape[1] - len(columns)
    if row_sums is not None and others > 1:
        strip -= ((row_sums - strip.sum(axis=1)) / others)[:, None]
    return strip


def _members(lines: Reals, inside: Ints, release: float) -> Ints:
    """The lines that the layer fits better than 0 does, and of which it explains more than the share `release`."""
    profile, width = lines[inside].mean(axis=0), lines.shape[1]
    gain = 2 * (lines @ profile) - profile @ profile
    gain_with_own_effect = gain + np.square(lines.sum(axis=1) - profile.sum()) / width
    return np.flatnonzero((gain > 0) & (gain_with_own_effect > release * np.einsum("ij,ij->i", lines, lines)))
