"""The steps of a draw, in order."""

from collections.abc import Sequence
from random import Random

from recipes.judge.draws.clutter import add_clutter, drop_untold_fields
from recipes.judge.draws.labels import Draw, Label
from recipes.judge.draws.resampling import resample
from recipes.judge.draws.spoiling import spoil_fact, spoil_unplaced_flag, strip_record
from recipes.judge.draws.stated import label_facts, untold_facts
from recipes.judge.draws.substitutes import Substitutes
from recipes.judge.draws.wording import draw_pieces, spoil_text
from recipes.judge.marked import Example

_FAULT_COUNTS = (0, 0, 0, 1, 1, 1, 1, 2, 2, 3)
_LONG_TEXT = 40  # pieces; a longer text may get one more fault


class Drawer:
    """Draws from examples, which also supply the substitute values and the clutter. It changes none of them."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._records = [example.record for example in examples]
        self._substitutes = Substitutes(self._records)

    def draw_marked(self, example: Example, rng: Random, stripped_share: float = 0.0) -> Draw:
        """Draw from an example in which every claim is marked. A share of the records lose most of their fields."""
        is_whole = rng.random() < 0.55
        draw = Draw(example.record.copy(), draw_pieces(example, Label.OK, rng, is_whole=is_whole))
        record_faults, is_sound = self._spoil_text(draw, rng)
        resample(draw, self._substitutes, rng)
        for _ in range(record_faults):
            spoil_fact(draw, self._substitutes, rng, is_marked=True)
        if draw.record.is_object and len(draw.record.tree) > 5 and rng.random() < stripped_share:
            strip_record(draw, rng)
            is_sound = False
        original_paths = draw.record.facts().keys()
        if is_whole and is_sound and draw.record.is_object and rng.random() < 0.25:
            drop_untold_fields(draw, untold_facts(draw), rng)
        add_clutter(draw, self._records, rng)
        draw.stated = label_facts(draw, original_paths, is_marked=True, is_complete=False)
        return draw

    def draw_aligned(self, example: Example, rng: Random, is_complete: bool) -> Draw:
        """Draw from a plain pair, in which only copied values are marked. A complete one states every fact."""
        draw = Draw(example.record.copy(), draw_pieces(example, Label.FINE, rng, is_whole=True))
        record_faults, is_sound = self._spoil_text(draw, rng)
        for _ in range(record_faults):
            spoil_fact(draw, self._substitutes, rng, is_marked=False)
        original_paths, untold = draw.record.facts().keys(), untold_facts(draw)
        if is_complete and is_sound and untold and len(original_paths) > 2 and rng.random() < 0.4:
            spoil_unplaced_flag(draw, rng.choice(untold), rng)
        add_clutter(draw, self._records, rng)
        draw.stated = label_facts(draw, original_paths, is_marked=False, is_complete=is_complete)
        return draw

    @staticmethod
    def _spoil_text(draw: Draw, rng: Random) -> tuple[int, bool]:
        """Draw a number of faults, and put about half of them in the text.

        Returns the number that are left for the record, and whether there are none at all.
        """
        faults = rng.choice(_FAULT_COUNTS) + (len(draw.pieces) > _LONG_TEXT and rng.random() < 0.3)
        text_faults = spoil_text(draw.pieces, sum(rng.random() < 0.5 for _ in range(faults)), rng)
        return faults - text_faults, not faults
