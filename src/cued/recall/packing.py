"""Fitting what there is to say into one event's budget, and charging the ledger for what goes out."""

from cued.recall.render import HEADING, render_left_out
from cued.recall.situation import Block, Packed
from cued.session.journal import Delivery
from cued.session.ledger import Ledger
from cued.workspace.text import count_tokens

_LEFT_OUT_TOKENS = 35


class Packer:
    """Takes items in order of worth. Each comes whole or not at all."""

    def __init__(self, budget: int, ledger: Ledger | None) -> None:
        self.room = budget - count_tokens(HEADING) - _LEFT_OUT_TOKENS
        self._ledger = ledger  # None for text that does not stay in the window
        self._lines: list[str] = []
        self._deliveries: list[Delivery] = []
        self._left_out: list[str] = []

    def fits(self, text: str) -> bool:
        return count_tokens(text) < self.room

    def offer(self, block: Block, is_note: bool = False) -> bool:
        if not self.fits(block.text):
            self.hold_back(block, "budget", is_note)
            return False
        # The charge comes last and decides, since parallel hooks may offer the same item.
        if self._ledger and not self._ledger.charge(block.key, block.state):
            self.hold_back(block, "seen")
            return False
        tokens = count_tokens(block.text)
        self.room -= tokens + 1
        self._lines.append(block.text)
        self._deliveries.append(Delivery(block.key, block.state, block.reason, tokens))
        return True

    def hold_back(self, block: Block, why: str, is_note: bool = False) -> None:
        self._deliveries.append(Delivery(block.key, block.state, block.reason, suppressed=why))
        if is_note and why == "budget":
            self._left_out.append(block.key)

    def packed(self) -> Packed:
        lines = self._lines.copy()
        # On its own the count is news only once, or a note too long for the budget would bring it at every touch.
        if self._left_out and (lines or not self._ledger or self._ledger.charge(f"left-out:{self._left_out[0]}")):
            lines.append(render_left_out(self._left_out))
        return Packed("\n".join([HEADING, *lines]) if lines else "", tuple(self._deliveries))
