"""One system on one split of a corpus, and the run that its work adds up to."""

import platform
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

import earmark
from earmark.cache.fingerprints import hash_text
from earmark.campaign.folds import Ground, Part
from earmark.campaign.jobs import code_of
from earmark.campaign.work import Failure, Work
from earmark.models.system import Built
from earmark.plugins.traits import layers_of
from earmark.registry.run import Run, make_label
from earmark.running.predict import Prediction, Settings
from earmark.running.steps import Session
from earmark_scorer import LAYERS, InputError, Score
from earmark_scorer.cases import Case, Given
from earmark_scorer.pairing import labels_in
from earmark_scorer.timeline import rename
from earmark_scorer.vocabulary import map_label


@dataclass
class Workshop:
    """Hands out work, the same for all the trials that need the same."""

    session: Session
    works: dict[tuple[str, Part, bool], Work] = field(default_factory=dict)

    def find(self, built: Built, part: Part) -> Work:
        own = not built.decision
        if (built.key, part, own) not in self.works:
            self.works[built.key, part, own] = Work(built, part, self.session, own=own)
        return self.works[built.key, part, own]


class Trial:
    def __init__(self, built: Built, ground: Ground, workshop: Workshop) -> None:
        self.built, self.ground, self._session = built, ground, workshop.session
        self.learns = built.kind == "trained"
        self.label = make_label(built.system.name, {name: built.parameters[name] for name in built.changed})
        self.works = [workshop.find(built, part) for part in (ground.parts if self.learns else [ground.whole])]

    @property
    def complete(self) -> bool:
        return all(work.complete for work in self.works) or any(work.failure for work in self.works)

    @property
    def predictions(self) -> dict[str, Prediction]:
        return {id_: result.prediction for work in self.works for id_, result in work.done.items()}

    def score(self, settings: Settings) -> Score:
        """With these settings of the decision, which is the host's own step and so is never cached."""
        corpus, predictions, cases = self.ground.corpus, self.predictions, []
        aliases = corpus.spelling.aliases if self.built.kind == "command" else corpus.output_aliases
        for recording in self.ground.recordings:
            timeline, scores = predictions[recording.id].decide(settings), predictions[recording.id].scores
            if scores is not None and aliases:
                scores = replace(scores, names=tuple(map_label(name, aliases) for name in scores.names))
            cases.append(Case(recording, Given(rename(timeline, aliases), scores), corpus.scoring))
        return Score(corpus.scoring, cases)

    def make_run(self) -> Run:
        run = self._describe()
        if failure := next((work.failure for work in self.works if work.failure), None):
            return _fail(run, failure)
        try:
            score = self.score(self.built.decision)
        except InputError as error:
            return _fail(run, Failure(self.ground.recordings[0].id, str(error)))
        results = [result for work in self.works for result in work.done.values()]
        trainings = [work.trained.bill for work in self.works if work.trained]
        return replace(
            run,
            score=score,
            audio_s=sum(recording.duration or 0 for recording in self.ground.recordings),
            features_s=sum(result.features_s for result in results),
            segmentation_s=sum(result.other_s for result in results),
            train_s=sum(bill.features_s + bill.other_s for bill in trainings) if self.learns else None,
            wall_s=sum(result.wall_s for result in results),
            peak_mb=max(result.peak_mb for result in results),
            cpu=" + ".join(sorted({cpu for work in self.works for cpu in work.cpus})),
        )

    def list_warnings(self, run: Run) -> Iterator[str]:
        yield from self._collect_warnings()
        if run.score is not None:
            layers = run.scoring.layers
            due = labels_in((case.truth.reference for case in run.score.cases), layers)
            given = labels_in((case.output.timeline for case in run.score.cases), layers)
            if strange := sorted(given - due - {*LAYERS, *(layers or ())}):
                yield f"the labels {strange[:8]} are in no reference, and are no layer"
            elif layers and given and not given & set(layers):
                yield f"it gives none of the scored layers: {', '.join(layers)}"

    def _collect_warnings(self) -> list[str]:
        return sorted({text for work in self.works for text in work.warnings})

    def _describe(self) -> Run:
        built, ground, corpus = self.built, self.ground, self.ground.corpus
        usual = ground.parts[0].training.vocabulary.classes if self.learns else LAYERS
        training = ground.training_digest if self.learns else None
        if built.facts:
            usual = built.facts.layers
            training = hash_text(" ".join(built.facts.heard)) if built.facts.heard else None
        return Run(
            corpus.name,
            corpus.digest,
            ground.split,
            corpus.split_digest(ground.split),
            corpus.scoring,
            built.system.name,
            built.kind,
            built.parameters,
            built.changed,
            layers_of(built.segmenter, usual),
            training=training,
            provenance=self._provenance(),
            sources=self._list_sources(),
            aliases=corpus.spelling.aliases,
        )

    def _list_sources(self) -> dict[str, str]:
        if self.built.system.command:
            return {}
        digests = sorted({digest for work in self.works for digest in work.inputs})
        records = filter(None, map(self._session.find_inputs, digests))
        sources = {name: content for inputs in records for name, content in inputs.list_sources()}
        return dict(sorted(sources.items())) | {"earmark": earmark.__version__, "code": code_of(self.built)[:12]}

    def _provenance(self) -> dict[str, Any]:
        provenance: dict[str, Any] = {"earmark": earmark.__version__, "python": platform.python_version()}
        provenance |= {"numpy": np.__version__, "platform": f"{platform.system()} {platform.machine()}"}
        if not self.built.system.command:
            name = self.built.facts.segmenter if self.built.facts else self.built.system.name
            origin = self._session.catalog.get("segmenter", name).origin
            provenance["plugin"] = f"{origin.package} {origin.version or ''}".strip()
            provenance["code"] = code_of(self.built)[:12]
        if trained := self.works[0].trained:
            provenance |= {"model": trained.value.value, "train_peak_mb": round(trained.value.peak_mb)}
        if self.learns and (folds := self.ground.folds):
            provenance["folds"] = {"count": folds.count, "by": folds.by}
        if warnings := self._collect_warnings():
            provenance["warnings"] = warnings[:20]
        return provenance


def _fail(run: Run, failure: Failure) -> Run:
    return replace(run, failed_on=failure.recording, error=failure.error)
