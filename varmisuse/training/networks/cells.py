"""Lanes as the eight-bit LSTMs read them: with one lane more, and in blocks that fit the processor's cache.

This is only traced for export. Sizes are tensors then, whatever their types say.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

_BLOCK_CELLS = 1500
EMPTY, EXTRA = 1, 2  # the sorts of cells that read no item


class Cells(NamedTuple):
    """A *cell* is one step of one lane, the extra lane included."""

    items: int
    lanes: int  # without the extra one
    blocks: Tensor  # [block, cell]: the cells' numbers, some whole steps to a block
    item: Tensor  # [cell]: what it reads; `items` for nothing
    sort: Tensor  # [cell]: EMPTY, EXTRA or else 0
    of_item: Tensor  # [items + 1]: the cell of each item, and then an empty one


def cells_of(lanes: Tensor, places: Tensor) -> Cells:
    """Take the lanes and steps of a `LaneLSTM`. Add the extra lane, and empty steps that fill the last block."""
    steps, width = lanes.shape
    items = places.shape[0]
    block_count = _quotient(steps * width, _BLOCK_CELLS) + 1
    block_steps = _quotient(steps, block_count) + 1
    more_steps = block_count * block_steps - steps  # at least one

    item = nn.functional.pad(lanes - items, (0, 1, 0, more_steps)) + items  # [step, lane]
    is_extra = torch.arange(width + 1) == width
    sort = (item == items).long() + is_extra.long()
    blocks = torch.arange(item.numel()).reshape(block_count, -1)
    places = appended(places, steps * width)
    of_item = places + _quotient(places, width)  # each earlier step has one cell more
    return Cells(items, width, blocks, item.flatten(), sort.flatten(), of_item)


def appended(numbers: Tensor, last: int) -> Tensor:
    """Return the numbers with one more."""
    return torch.cat([numbers, numbers.new_zeros(1) + last])


def _quotient(dividend: Any, divisor: Any) -> Any:
    """`//` would be exported with many more operators, for the sake of negative numbers."""
    return torch.div(dividend, divisor, rounding_mode="trunc")
