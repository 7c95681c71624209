"""The same jobs, done with the libraries that one would otherwise reach for, used as well as they allow."""

import warnings

import librosa
import numpy as np
from sklearn.mixture import GaussianMixture

BLOCK_FRAMES = 1024  # scikit-learn is fastest on blocks that fit the cache


def sklearn_mixture(gaussians):
    """The same parameters, in float32, ready to score or to take one EM step."""
    weights = np.exp(gaussians.log_weights.astype(float))
    weights = (weights / weights.sum()).astype(np.float32)
    start = {"weights_init": weights / weights.sum(), "means_init": gaussians.means}
    mixture = GaussianMixture(len(gaussians), covariance_type="diag", precisions_init=1 / gaussians.variances, **start)
    mixture.weights_, mixture.means_, mixture.covariances_ = weights, gaussians.means, gaussians.variances
    mixture.precisions_cholesky_ = gaussians.variances**-0.5
    return mixture


def sklearn_top(mixture, frames, count=5):
    blocks = (mixture._estimate_log_prob(frames[at : at + BLOCK_FRAMES]) for at in range(0, len(frames), BLOCK_FRAMES))
    return np.concatenate([np.argpartition(block, -count, axis=1)[:, -count:].copy() for block in blocks])


def sklearn_em_step(mixture, frames):
    """One E step and one M step, without the extra E step that `fit` ends with."""
    with warnings.catch_warnings(action="ignore"):
        mixture._m_step(frames, mixture._e_step(frames)[1])


def with_deltas(cepstra):
    return np.vstack([cepstra, *(librosa.feature.delta(cepstra, width=5, order=order) for order in (1, 2))]).T


def librosa_mfcc(samples, count=16, window=400):
    settings = {"n_fft": window, "hop_length": 160, "window": "hamming", "n_mels": 26, "htk": True}
    return with_deltas(librosa.feature.mfcc(y=samples, sr=16000, n_mfcc=count, **settings))


def kaldi_mfcc(samples):
    import kaldi_native_fbank as knf

    options = knf.MfccOptions()
    options.num_ceps, options.mel_opts.num_bins, options.frame_opts.dither = 16, 26, 0
    computer = knf.OnlineMfcc(options)
    computer.accept_waveform(16000, samples)
    computer.input_finished()
    return with_deltas(np.array([computer.get_frame(at) for at in range(computer.num_frames_ready)]).T)


def librosa_observations(samples):
    """The 122 values of the one-step system, every 0.5 s."""
    spectra = np.abs(librosa.stft(samples, n_fft=800, hop_length=800, window="hamming")) ** 2
    shares = (spectra + 1e-8) / (spectra + 1e-8).sum(axis=0)
    chroma = librosa.feature.chroma_stft(S=spectra, sr=16000, n_fft=800, tuning=0)
    slow = np.vstack([chroma, -(shares * np.log2(shares)).sum(axis=0)])
    parts = []
    for values, hop in ((librosa_mfcc(samples).T, 50), (slow, 10)):
        windows = librosa.util.frame(values, frame_length=2 * hop, hop_length=hop)
        parts += [windows.mean(axis=1), windows.std(axis=1)]
    return np.vstack([part[:, : min(part.shape[1] for part in parts)] for part in parts]).T.copy()


def cosine_decisions(best, cumulative, hop=30, context=530):
    weights = (cumulative / np.linalg.norm(cumulative, axis=1, keepdims=True)).T
    sums = np.cumsum(weights[best].sum(axis=1), axis=0)
    centres = np.arange(0, len(best), hop)
    return (
        sums.take(centres + context // 2, 0, mode="clip") - sums.take(centres - context // 2, 0, mode="clip")
    ).argmax(1)


def hmmlearn_model(states, starts, moves):
    from hmmlearn.hmm import GMMHMM

    model = GMMHMM(len(states), len(states[0]), covariance_type="diag")
    model.startprob_, model.transmat_ = np.exp(starts), np.exp(moves) / np.exp(moves).sum(axis=1, keepdims=True)
    model.means_, model.covars_ = (np.array([getattr(one, part) for one in states]) for part in ("means", "variances"))
    weights = np.exp([state.log_weights for state in states], dtype=float)
    model.weights_ = weights / weights.sum(axis=1, keepdims=True)
    return model


def silero(samples, *, batched):
    """silero-vad's default ONNX model, which takes one step a call, or its export that takes many."""
    from importlib.metadata import distribution

    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    name = "silero_vad_16k_sequence" if batched else "silero_vad"
    file = distribution("silero-vad").locate_file(f"silero_vad/data/{name}.onnx")
    session = onnxruntime.InferenceSession(str(file), options)
    steps = np.lib.stride_tricks.sliding_window_view(samples, 576)[::512]
    state, rate = np.zeros((2, 1, 128), np.float32), np.array(16000)
    h, c = state[:, None]
    for at in range(0, len(steps), 512 if batched else 1):
        if batched:
            _, h, c = session.run(None, {"input": steps[at : at + 512].copy(), "h": h, "c": c})
        else:
            _, state = session.run(None, {"input": steps[at : at + 1], "state": state, "sr": rate})
