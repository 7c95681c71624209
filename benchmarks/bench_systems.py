"""The classical systems and their kernels, in CPU seconds for an hour of audio. A floor is the product or FFT."""

import numpy as np
import scipy.fft
import soundfile
import torch

import earmark
import peers
from earmark_plugins.hmm.loop import ClassHmm, ClassLoop, loop_topology
from earmark_plugins.hmm.pomegranate_engine import dense_hmm
from earmark_plugins.mixtures import kernels
from earmark_plugins.mixtures.em import em_step
from earmark_plugins.mixtures.gaussians import Gaussians, new_panels
from earmark_plugins.mixtures.vectors import WIDTH
from harness import Figure, cpu_seconds, mix

MINUTES = 20


def per_hour(call, repeats=3):
    return cpu_seconds(call, repeats=repeats) * 60 / MINUTES


def product(rows, inner, columns):
    """The bare float32 product: the faster of numpy's and ours, in blocks that suit it."""

    def timed(block):
        left, right, out = (
            np.ones(shape, np.float32) for shape in ((block, inner), (inner, columns), (block, columns))
        )
        return per_hour(lambda: [np.matmul(left, right, out=out) for _ in range(round(rows / block))])

    left, right, out = (
        np.ones((24, inner), np.float32),
        new_panels(columns // WIDTH, inner),
        new_panels(columns // WIDTH, 24),
    )
    right[:] = 1
    return min(
        *map(timed, (128, 480)), per_hour(lambda: [kernels.product(left, right, out) for _ in range(rows // 24)])
    )


def transforms(frames, window):
    block = np.ones((300, window), np.float32)
    return per_hour(lambda: [scipy.fft.rfft(block).size for _ in range(frames // 300)])


def figures(work):
    corpus = earmark.load_corpus(mix(work / "corpus", train=7, test=1, minutes=MINUTES))
    path, examples = (
        corpus.splits["test"][0].path,
        [one.example(earmark.Vocabulary()) for one in corpus.splits["train"]],
    )
    keys = earmark.load_plugins().get("segmenter", "bk-primary").value.fit(earmark.Examples(examples))
    assert len(keys.kbm) == 3584
    frames, kbm = earmark.Audio(path).features("lfcc39").values, peers.sklearn_mixture(keys.kbm)

    def samples():
        return soundfile.read(path, dtype="float32")[0]

    floor = product(len(frames), 79, 3584)
    ours, theirs = per_hour(lambda: keys.kbm.top(frames, 5)), per_hour(lambda: peers.sklearn_top(kbm, frames))
    yield Figure("Top 5 of 3584 Gaussians", ours, "s/h", "scikit-learn", theirs, speedup=4, floor=floor)
    ours = per_hour(lambda: keys.segment(earmark.Audio(path)))
    theirs = per_hour(
        lambda: peers.cosine_decisions(peers.sklearn_top(kbm, peers.librosa_mfcc(samples(), 13, 320)), keys.cumulative)
    )
    floor += transforms(len(frames), 320)
    yield Figure("`bk-primary`, audio to labels", ours, "s/h", "librosa + scikit-learn", theirs, speedup=6, floor=floor)

    mixture = Gaussians(keys.kbm.means[:512], keys.kbm.variances[:512], np.full(512, -np.log(512), np.float32))
    ours = per_hour(lambda: em_step(mixture, frames, np.float32(1e-3)))
    theirs = per_hour(lambda: peers.sklearn_em_step(peers.sklearn_mixture(mixture), frames))
    yield Figure(
        "One EM step, 512 × 39", ours, "s/h", "scikit-learn", theirs, speedup=5, floor=2 * product(len(frames), 79, 512)
    )

    ours = per_hour(lambda: earmark.Audio(path).features("deltas(mfcc+energy)"))
    rivals = {"librosa": peers.librosa_mfcc, "kaldi-native-fbank": peers.kaldi_mfcc}
    theirs, peer = min((per_hour(lambda rival=rival: rival(samples())), name) for name, rival in rivals.items())
    yield Figure("MFCC with deltas", ours, "s/h", peer, theirs, speedup=2, floor=transforms(len(frames), 400))
    yield from hmm_figures(path, samples)


def hmm_figures(path, samples):
    """15 states of 128 Gaussians, centred on real observations."""
    name, rng = "mfcc15-chroma-entropy-mean-std", np.random.default_rng(0)
    values = earmark.Audio(path).features(name).values
    variances, log_weights = np.tile(values.var(axis=0), (128, 1)), np.full(128, -np.log(128), np.float32)
    states = [Gaussians(rng.choice(values, 128), variances, log_weights) for _ in range(15)]
    loop = ClassLoop(
        name, tuple(ClassHmm(at, tuple(states[3 * at : 3 * at + 3]), np.full(3, 0.9)) for at in range(5)), 40
    )
    topology = loop_topology(loop.hmms, loop.insertion_penalty)
    dense, learn = dense_hmm(states, *topology), peers.hmmlearn_model(states, *topology[:2])

    ours, floor = per_hour(lambda: loop.decode(values), repeats=7), product(len(values), 245, 1920)
    for peer, call in (
        ("pomegranate", lambda: dense.viterbi(torch.tensor(values)[None])),
        ("hmmlearn", lambda: learn.decode(values)),
    ):
        yield Figure("HMM decoding, 15 × 128 × 122", ours, "s/h", peer, per_hour(call), speedup=20, floor=floor)
    ours = per_hour(lambda: loop.segment(earmark.Audio(path)))
    theirs = per_hour(lambda: dense.viterbi(torch.tensor(peers.librosa_observations(samples()))[None]))
    floor += transforms(50 * len(values), 400) + transforms(10 * len(values), 800)
    yield Figure("`hmm`, audio to labels", ours, "s/h", "librosa + pomegranate", theirs, speedup=4, floor=floor)
