"""Everything that happens to text before the model sees it."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from app.engine.added_tokens import AddedTokens, Matching, added_tokens
from app.engine.batch import Batch, Stage, batch_of, run
from app.engine.normalizers import edits, normalizer_stages, spell_bytes
from app.engine.patterns import backtracks
from app.engine.pre_tokenizers import pre_tokenizer_stages
from app.engine.sequences import members_of
from app.spec.tokenizer import TokenizerSpec


class Step(NamedTuple):
    """One component of the spec."""

    name: str
    stages: list[Stage]


class Pipeline:
    """`reads_bytes` says that the model can do without ByteLevel's spelling of them."""

    def __init__(self, spec: TokenizerSpec, *, reads_bytes: bool) -> None:
        self._normalizers = _steps("normalizer", normalizer_stages, spec.normalizer)
        # With no vocabulary all text is refused, so none may be dropped on the way.
        splitting = spec.pre_tokenizer if spec.model.vocab else None
        self._pre_tokenizers = _steps("pre_tokenizer", pre_tokenizer_stages, splitting)

        stages = _stages(self._pre_tokenizers)
        self.bytewise = reads_bytes and bool(stages) and stages[-1] is spell_bytes()
        if self.bytewise:
            self._pre_tokenizers[-1].stages.pop()
        self.needs_origins = any(map(_prefixes_first, self._later_steps()))

        raw = {token.content: token for token in spec.added_tokens if not token.normalized}
        normalized = [token for token in spec.added_tokens if token.normalized]
        spellings = run(_stages(self._normalizers), batch_of(t.content for t in normalized))
        spelt = list(zip(spellings.strings(), normalized, strict=True))
        self._raw = added_tokens(raw) if raw else None
        self._normalized = added_tokens(dict(spelt)) if spelt else None
        self.respelt = {token.id: text for text, token in spelt}
        self._steps = {matching: self._steps_for(matching) for matching in Matching}
        self._stages = {matching: _stages(steps) for matching, steps in self._steps.items()}
        self.backtracks = any(map(backtracks, self._stages[Matching.NONE]))

    def run(self, batch: Batch, matching: Matching) -> Batch:
        return run(self._stages[matching], batch)

    def trace(self, batch: Batch, matching: Matching) -> Iterator[tuple[str, Batch]]:
        for name, stages in self._steps[matching]:
            batch = run(stages, batch)
            yield name, batch

    def _steps_for(self, matching: Matching) -> list[Step]:
        return [
            *_extraction("added_tokens: raw", self._raw, matching),
            *self._normalizers,
            *_extraction("added_tokens: normalized", self._normalized, matching),
            *self._pre_tokenizers,
        ]

    def _later_steps(self) -> list[Step]:
        """Those before which text may have moved, so that only origins tell what came first."""
        return [*self._normalizers, *self._pre_tokenizers][1:]


def _steps(kind: str, stages_of: Callable[[Any], list[Stage]], component: object) -> list[Step]:
    return [Step(f"{kind}: {member.type}", stages_of(member)) for member in members_of(component)]


def _stages(steps: list[Step]) -> list[Stage]:
    return list(chain.from_iterable(step.stages for step in steps))


def _prefixes_first(step: Step) -> bool:
    return any(
        isinstance(stage, edits.Prepend) and stage.rule == edits.FIRST_UNLESS_PRESENT
        for stage in step.stages
    )


def _extraction(name: str, tokens: AddedTokens | None, matching: Matching) -> list[Step]:
    if tokens is None or matching is Matching.NONE:
        return []
    return [Step(name, [partial(tokens.extract, split_special=matching is Matching.ORDINARY)])]
