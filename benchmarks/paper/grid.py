"""Which runs each table needs, and what the paper reports for them."""

from dataclasses import dataclass, replace

NLG, NLU = ("bleu", "rouge_l", "meteor"), ("precision", "recall", "f_score")
AS_PUBLISHED = {"joint": {"estimator": "gumbel", "warm_up_epochs": 3, "field_dropout": 0, "value_swap": 0}}
DEFAULTS, FILTER = "defaults", "filter"  # the options of runs that take sayback's settings in place of those
OPTIONS = {
    "pointer": {"network": {"pointer": True}},
    "coverage": {"network": {"coverage": 0.2}},
    "policy": {"joint": {"estimator": "policy"}},
    "back-translation": {"joint": {"estimator": "back-translation"}},
}
CONFIGS = OPTIONS | {"patience 2": {"training": {"patience": 2}}, FILTER: {"joint": {"filter": True}}}


@dataclass(frozen=True)
class Run:
    method: str
    weights: tuple[float, ...] | None = None
    option: str = ""
    corpus: str = "e2e"
    pairs: int = 10_000  # 0 for 30% of the training set, as in Table 2
    seed: int = 0
    steps: int | None = None  # in place of minutes
    base: "Run | None" = None  # the run whose checkpoint this one goes on from

    @property
    def label(self) -> str:
        weights = ", ".join(f"{weight:g}" for weight in self.weights or ())
        return " ".join(filter(None, (f"`{self.method}`", weights, self.option and f"with {self.option}")))

    @property
    def name(self) -> str:
        parts = self.corpus, self.pairs or "", self.method, *(self.weights or ()), self.option, self.steps or ""
        return "-".join(filter(None, map(str, (*parts, f"seed{self.seed}"))))


@dataclass(frozen=True)
class Table:
    rows: dict[Run, tuple[float, ...]]  # with the paper's scores, if it has any
    scores: tuple[str, ...] = NLG + NLU


PAIRED, BEST = Run("paired"), Run("joint", (1, 0.1, 1, 0.1))
_WITH_DEFAULTS = replace(BEST, option=DEFAULTS)
_BRIEF = replace(PAIRED, option="patience 2")  # on few pairs, its development loss only rises once it has turned
_FIVE = PAIRED, *(Run("joint", w) for w in ((0.25, 0.25, 1, 1), (0.1, 0.1, 1, 1), (1, 0.1, 1, 1))), BEST
_FILMS = [replace(run, corpus="films", pairs=0) for run in _FIVE]
_ZEROS = BEST, *(Run("joint", w) for w in ((0, 0.1, 1, 0.1), (1, 0, 1, 0.1), (1, 0.1, 0, 0.1), (1, 0.1, 1, 0)))
_TABLE_1 = (
    (0.60, 0.64, 0.42, 0.74, 0.83, 0.78),
    (0.64, 0.66, 0.43, 0.73, 0.78, 0.76),
    (0.64, 0.67, 0.42, 0.73, 0.74, 0.74),
    (0.63, 0.67, 0.43, 0.72, 0.78, 0.75),
    (0.64, 0.67, 0.45, 0.77, 0.83, 0.80),
)
_TABLE_2 = (
    (0.08, 0.24, 0.11, 0.20, 0.33, 0.25),
    (0.02, 0.15, 0.07, 0.20, 0.43, 0.27),
    (0.04, 0.18, 0.08, 0.08, 0.22, 0.12),
    (0.08, 0.26, 0.12, 0.18, 0.42, 0.25),
    (0.09, 0.26, 0.12, 0.20, 0.35, 0.26),
)
_TABLE_5 = (0.64, 0.67, 0.45), (0.62, 0.66, 0.42), (0.63, 0.67, 0.42), (0.50, 0.58, 0.36), (0.63, 0.66, 0.44)
_TABLE_6 = (0.77, 0.83, 0.80), (0.74, 0.79, 0.76), (0.74, 0.71, 0.73), (0.68, 0.73, 0.70), (0.75, 0.73, 0.74)
_CURVES = PAIRED, BEST, Run("grounded")
_BASES = [replace(_WITH_DEFAULTS, pairs=1000, seed=seed, steps=1600) for seed in range(2)]
_FORKS = [replace(base, option=option, steps=1800, base=base) for base in _BASES for option in (DEFAULTS, FILTER)]

TABLES = {
    "headline": Table({PAIRED: _TABLE_1[0], BEST: _TABLE_1[-1]}),
    "defaults": Table({_WITH_DEFAULTS: _TABLE_1[-1]}),
    "few-pairs": Table(
        {replace(run, pairs=1000, seed=seed): () for seed in range(3) for run in (_BRIEF, _WITH_DEFAULTS)}
    ),
    "filter": Table(dict.fromkeys([*_FORKS, replace(_BRIEF, pairs=1000)], ()), ("bleu", "f_score")),
    "table1": Table(dict(zip(_FIVE, _TABLE_1, strict=True))),
    "table2": Table(dict(zip(_FILMS, _TABLE_2, strict=True))),
    "table3-e2e": Table({PAIRED: (), BEST: ()}),
    "table3-films": Table({_FILMS[0]: (), _FILMS[-1]: ()}),
    "table5": Table(dict(zip(_ZEROS, _TABLE_5, strict=True)), NLG),
    "table6": Table(dict(zip(_ZEROS, _TABLE_6, strict=True)), NLU),
    "figure3": Table({replace(run, pairs=n): () for n in (1_250, 2_500, 5_000, 10_000) for run in _CURVES}),
    "options": Table({replace(BEST, option=option): () for option in ("", *OPTIONS)}),
    "seeds": Table(
        {replace(run, seed=seed): () for run in (PAIRED, BEST) for seed in range(3)}, scores=("bleu", "f_score")
    ),
}
