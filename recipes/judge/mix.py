"""Draw batches for training from a mix of sources, and save them. This needs no GPU."""

import argparse
import sys
from pathlib import Path
from random import Random

import torch

from recipes.judge.batches import Batch, make_batches, token_count
from recipes.judge.paths import base_folder, existing_file, output_file
from recipes.judge.sources import Mix, read_mix
from sayback.checking.judge.tokens import JudgeTokenizer
from sayback.errors import SaybackError

_DRAWS_AT_ONCE = 4000  # which are sorted by length together, so that their batches have little padding


def draw_batches(mix: Mix, tokenizer: JudgeTokenizer, wanted_tokens: float, rng: Random) -> list[Batch]:
    """Shuffled batches that have at least `wanted_tokens` in all."""
    batches: list[Batch] = []
    tokens = 0
    while tokens < wanted_tokens:
        new_batches = list(make_batches(mix.draws(_DRAWS_AT_ONCE, rng), tokenizer))
        if not new_batches:
            raise SaybackError("every text of the mix is empty or too long", "Add other sources.")
        batches += new_batches
        tokens += sum(map(token_count, new_batches))
    return rng.sample(batches, len(batches))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recipes.judge.mix", description=__doc__)
    parser.add_argument("base", type=base_folder, help="the folder of a DeBERTa-v3 checkpoint")
    parser.add_argument("mix", type=existing_file, help="a file like those in recipes/judge/mixes")
    parser.add_argument("out", type=output_file, help="the file of batches to write")
    parser.add_argument("--millions", type=float, required=True, help="how many million tokens to draw")
    parser.add_argument("--pairs", type=Path, help="the folder of the public corpora, which are otherwise left out")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if not arguments.millions > 0:
        parser.error("--millions must be more than 0")
    try:
        mix = read_mix(arguments.mix, arguments.pairs)
        if mix.left_out:
            print(f"Left out, for want of --pairs: {', '.join(mix.left_out)}", file=sys.stderr)
        batches = draw_batches(mix, JudgeTokenizer(arguments.base), arguments.millions * 1e6, Random(arguments.seed))
    except SaybackError as error:
        sys.exit(str(error))
    torch.save(batches, arguments.out)
    print(f"{len(batches):,} batches, {sum(map(token_count, batches)):,} tokens")


if __name__ == "__main__":
    main()
