"""Each feature against librosa, scipy, a plain formula or a signal with a known answer."""

import librosa
import numpy as np
import pytest
from pytest import approx
from scipy import fft, linalg, signal, stats

from earmark import Audio, InputError
from earmark.checking.samples import programme
from support import RATE, noise, tone

SOUND = programme(3, scene_s=1.5)[0].samples() + noise(12, level=0.003)


def feature(name, samples=SOUND):
    return Audio.from_array(samples).features(name).values


def frames(window, hop=160):
    lead = (window - hop) // 2
    return librosa.util.frame(np.pad(SOUND.astype(float), lead), frame_length=window, hop_length=hop).T * np.hamming(
        window
    )


def power(window, hop=160):
    return np.abs(np.fft.rfft(frames(window, hop))) ** 2


def test_mfcc_matches_librosa():
    settings = {"n_fft": 400, "hop_length": 160, "window": np.hamming(400), "center": False}
    mel = librosa.feature.melspectrogram(y=np.pad(SOUND, 120), sr=RATE, n_mels=26, htk=True, norm=None, **settings)
    assert np.allclose(feature("mfcc"), librosa.feature.mfcc(S=np.log(mel), n_mfcc=16)[1:].T, atol=2e-3)


def test_lfcc_is_the_dct_of_evenly_spaced_triangles():
    hz, centres = np.fft.rfftfreq(320, 1 / RATE), np.arange(1, 25) * 320
    triangles = np.maximum(0, 1 - np.abs(hz[:, None] - centres) / 320)
    assert np.allclose(feature("lfcc"), fft.dct(np.log(power(320) @ triangles), norm="ortho")[:, 1:13], atol=2e-3)


def test_plp_follows_hermanskys_steps():
    bark = 6 * np.log((ratio := np.fft.rfftfreq(400, 1 / RATE) / 600) + np.sqrt(ratio**2 + 1))
    found = feature("plp(count=7)")
    for at, spectrum in list(enumerate(power(400)))[::97]:
        bands = []
        for centre in np.linspace(0, bark[-1], 21)[1:-1]:
            gap, w2 = bark - centre, (2 * np.pi * 600 * np.sinh(centre / 6)) ** 2
            curve = np.where(gap < -0.5, 10 ** (gap + 0.5), np.where(gap > 0.5, 10 ** (-2.5 * (gap - 0.5)), 1))
            bands.append((curve @ spectrum * (w2 + 56.8e6) * w2**2 / ((w2 + 6.3e6) ** 2 * (w2 + 0.38e9))) ** (1 / 3))
        lags = np.fft.irfft([bands[0], *bands, bands[-1]])
        poles = np.r_[1, -linalg.solve_toeplitz(lags[:7], lags[1:8])]
        assert found[at] == approx(np.fft.irfft(-np.log(np.abs(np.fft.rfft(poles, 4096)) ** 2))[1:8], abs=1e-3)


def test_energy_is_the_log_sum_of_squares():
    assert np.allclose(feature("energy")[:, 0], np.log((frames(400) ** 2).sum(axis=1)), atol=1e-3)


@pytest.mark.parametrize("semitone", range(12))
def test_chroma_peaks_on_the_note(semitone):
    assert set(feature("chroma", tone(523.25 * 2 ** (semitone / 12), 0.5)).argmax(axis=1)) == {semitone}


def test_entropy_and_centroid():
    spectra = power(800, 800)
    assert np.allclose(feature("entropy")[:, 0], stats.entropy(spectra, base=2, axis=1), atol=1e-3)
    assert np.allclose(feature("centroid")[:, 0], librosa.feature.spectral_centroid(S=spectra.T, sr=RATE)[0], rtol=1e-3)


def test_flux_and_bands_follow_a_change_of_tone():
    change = np.r_[tone(400, 0.5), tone(2000, 0.5)]
    assert feature("flux", change)[1:, 0] == approx([0] * 9 + [np.sqrt(2)] + [0] * 9, abs=0.02)
    assert feature("bands", change).argmax(axis=1).tolist() == [1] * 10 + [3] * 10


def test_deltas_are_regression_slopes():
    plain = feature("mfcc")
    slopes = signal.savgol_filter(plain, 5, 1, deriv=1, axis=0, mode="nearest")
    curves = signal.savgol_filter(slopes, 5, 1, deriv=1, axis=0, mode="nearest")
    assert np.allclose(feature("deltas(mfcc)"), np.hstack([plain, slopes, curves]), atol=1e-4)


def test_statistics_match_scipy():
    plain, found = feature("mfcc").astype(float), feature("stats(mfcc, of=mean+var+std+skew+kurt)")
    for at in (0, 7, 23):
        window = plain[max(0, 50 * at - 25) : 50 * at + 75]
        expected = [window.mean(0), window.var(0), window.std(0), stats.skew(window), stats.kurtosis(window)]
        assert found[at] == approx(np.concatenate(expected), rel=1e-3, abs=1e-4)


SETS = {
    "lfcc39": 39,
    "mfcc15-mean-var": 96,
    "mfcc15-mean-std": 96,
    "mfcc15-mean-std-skew": 144,
    "mfcc15-mean-std-skew-kurt": 192,
    "mfcc15-mean-std-kurt": 144,
    "plp7-mean-std": 48,
    "plp5-mean-std": 36,
    "plp5-mean-std-skew-kurt": 72,
    "mfcc15-chroma-mean-std": 120,
    "mfcc15-chroma-spectral-mean-std": 136,
    "mfcc15-chroma-entropy-mean-std": 122,
}


@pytest.mark.parametrize("name", SETS)
def test_the_papers_sets_have_their_sizes(name):
    assert feature(name).shape == (1200 if name == "lfcc39" else 24, SETS[name])


def test_a_composed_set_equals_the_named_one():
    assert np.array_equal(
        feature("stats(deltas(mfcc+energy)+chroma+entropy)"), feature("mfcc15-chroma-entropy-mean-std")
    )


def test_block_edges_leave_no_trace():
    class Dribbling(Audio):
        def blocks(self):
            yield from np.array_split(SOUND, 371)

    assert np.array_equal(Dribbling.from_array(SOUND).features("lfcc39+flux").values, feature("lfcc39+flux"))


@pytest.mark.parametrize(
    ("name", "message"), [("mfc", "Choose from: lfcc"), ("mfcc(n=3)", "Its parameters"), ("a.b", "Cannot read")]
)
def test_wrong_expressions(name, message):
    with pytest.raises(InputError, match=message):
        feature(name)
