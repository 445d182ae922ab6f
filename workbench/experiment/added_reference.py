"""A diagnostic: the truth put into each list, to show what the first pass's omissions cost."""

import math
from dataclasses import replace

from workbench.experiment.first_pass import Alternatives, NBest, TrainedFirstPass
from workbench.experiment.stages import stage
from workbench.hmm.alignment import Transcripts
from workbench.hmm.first_pass import SEARCH_WEIGHTS, best_guesses
from workbench.hmm.silence import favour_silence
from workbench.records.corpus import Words
from workbench.records.speech import FIRST_PASS, HeldOutSet
from workbench.search.decoder import Beams, decode

_BEAMS = Beams(50.0, 0.0)
NOTE = (
    "Diagnostic: add_reference put each transcript into its list, so no figure but the first"
    " pass's is a recognition result."
)


@stage("aligning")
def with_references(
    n_best: NBest, first_pass: TrainedFirstPass, held_out: HeldOutSet
) -> Alternatives:
    """Lists that lack their reference get it last, if the first pass can say it and align it."""
    speech, search, same = n_best.source.speech, first_pass.search, n_best.rule.same
    lists, references = [list(entries) for entries in n_best.lists()], held_out.references

    def merged(words: Words) -> list[str]:
        return [same.get(word, word) for word in words]

    model, transcripts = first_pass.acoustics.model, Transcripts(search.lexicon, [])
    heard = speech.frames(FIRST_PASS).with_activity()
    for entries, said, (values, activity) in zip(lists, references, heard, strict=True):
        if merged(said) in (merged(hypothesis.words) for hypothesis in entries):
            continue
        language = search.ngram.score(said)
        if language > -math.inf and search.lexicon.pronunciations.keys() >= set(said):
            # Forced alignment scores only the transcript's states, and so silence otherwise.
            scores = favour_silence(model.scorer.log_likelihoods(values), activity)
            graph = transcripts.graph(said, contexts=model.tying.uses_context)
            states = model.tying.of_arcs(graph)
            if lattice := decode(graph, states, scores, model.transitions, SEARCH_WEIGHTS, _BEAMS):
                entries.append(replace(best_guesses([lattice])[0], language=language))
    return Alternatives(speech, None, lists)
